#include <algorithm>
#include <iostream>

#include "commands.hpp"

namespace bedgram::cli {

void Run::print(const Outcome& outcome, const std::vector<std::string>& shown) const {
  for (const std::string& line : outcome.summary) {
    if (!quiet) std::cout << line << "\n";
  }
  std::cout.flush();
  for (const std::string& line : outcome.warnings) {
    if (std::ranges::count(shown, line) == 0) std::cerr << "Warning: " + line + "\n";
  }
}

void Run::commit(OutputSet& outputs, const OutputFile& log, Outcome& outcome,
                 double seconds) const {
  const std::string text = outcome.close(outputs.paths(), seconds, command_line);
  log.write_at(0, text.data(), text.size());
  outputs.commit();
}

GrmOptions Analysis::options_for(const Fileset& fileset) const {
  GrmOptions own = options;
  if (frequency_file) own.frequencies = read_frequencies(fileset, *frequency_file);
  if (weight_file) own.weights = read_weights(fileset, *weight_file);
  return own;
}

}  // namespace bedgram::cli
