#include <csignal>
#include <iostream>
#include <new>

#include "commands.hpp"
#include "progress.hpp"

int main(int argc, char** argv) {
  // A write past `ulimit -f` then fails like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    const int status = bedgram::cli::parse_and_run(argc, argv);
    if (std::cout.flush()) return status;
    std::cerr << "Error: Cannot write to standard output.\n";
  } catch (const bedgram::cli::Interrupted& interrupted) {
    std::cerr << "Interrupted. No output was replaced. `bedgram grm` goes on from its last whole "
                 "band of rows if it is run again.\n";
    // Dying of the signal tells a calling shell to stop too.
    std::raise(interrupted.signal);
  } catch (const std::bad_alloc&) {
    std::cerr << "Error: Out of memory. If a limit such as ulimit -v applies, set --memory.\n";
  } catch (const std::exception& error) {
    std::cerr << "Error: " << error.what() << "\n";
  }
  return 1;
}
