#include <algorithm>

#include "bedgram/batch.hpp"
#include "bedgram/text.hpp"

namespace bedgram {

// The log's name goes last, and gives the prefix that the others need not repeat.
std::string Outcome::close(std::vector<std::string> files, double seconds,
                           const std::string& command_line) {
  std::ranges::sort(files);
  std::stable_partition(files.begin(), files.end(),
                        [](const std::string& path) { return !path.ends_with(".log"); });
  const std::string prefix = files.back().substr(0, files.back().rfind('.'));
  for (std::string& path : std::span(files).subspan(1)) {
    if (path.starts_with(prefix)) path.erase(0, prefix.size());
  }
  summary.push_back("Wrote " + first_few(files, 7) + " in " + duration_text(seconds) + ".");

  std::string log = std::string("bedgram ") + version() + "\n" + command_line + "\n\n";
  for (const std::string& line : summary) log += line + "\n";
  for (const std::string& line : warnings) log += "Warning: " + line + "\n";
  return log;
}

}  // namespace bedgram
