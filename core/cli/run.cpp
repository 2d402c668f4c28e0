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

GrmOptions Analysis::options_for(const Fileset& fileset, const Fileset* other) const {
  GrmOptions own = options;
  Context reading = context;
  reading.held_bytes = other != nullptr ? other->bytes_held() : 0;
  if (frequency_file) {
    own.frequencies = read_per_variant(Quantity::frequency, fileset, *frequency_file, reading);
  }
  reading.held_bytes += own.frequencies.values.size() * sizeof(double);
  if (weight_file) own.weights = read_per_variant(Quantity::weight, fileset, *weight_file, reading);
  return own;
}

std::vector<std::string> Analysis::inputs(const Fileset& fileset, const Fileset* other) const {
  std::vector<std::string> paths = fileset.all_paths();
  if (other != nullptr) std::ranges::move(other->all_paths(), std::back_inserter(paths));
  for (const std::optional<std::string>& path :
       {input.mbfile, input.keep, input.remove, input.extract, input.exclude, frequency_file,
        weight_file}) {
    if (path) paths.push_back(*path);
  }
  return paths;
}

Context Analysis::job_context() const {
  Context own = context;
  if (own.temporary_folder.empty()) own.temporary_folder = folder_of(out);
  return own;
}

}  // namespace bedgram::cli
