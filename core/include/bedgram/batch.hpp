#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "bedgram/grm.hpp"

// GRMs that go to files, as jobs that can be stopped, split and joined. docs/hpc.md is the guide.
namespace bedgram {

struct Part {
  static constexpr std::size_t kMost = 100000;

  std::size_t number = 1;  // from 1
  std::size_t count = 1;

  // All parts have about as many entries.
  [[nodiscard]] Range rows(const GrmShape& shape) const;

  // ".part_12_03", as GCTA has it.
  [[nodiscard]] std::string infix() const;
};

// "K/P"; "slurm", for the job array's and the srun task's; or "slurm/P", with the array's index as
// K.
Part parse_part(std::string_view text);

struct GrmOutput {
  std::string prefix;
  std::optional<std::string> format;   // default: by the options
  std::optional<Precision> precision;  // default: by the format
  std::optional<Part> part;
  bool dry_run = false;
  std::string command_line;         // for the log
  std::vector<std::string> inputs;  // which no output may replace
};

// Keeps other jobs off a prefix while it lives. It throws if one is there.
using PrefixLock = std::shared_ptr<const void>;
PrefixLock lock_prefix(const std::string& prefix);

struct Outcome {
  std::vector<std::string> summary;
  std::vector<std::string> warnings;
  std::vector<StageTime> times;
  std::vector<StageTime> device_times;
  double parallel_seconds = 0;

  // Adds a line that names the files, and returns the whole text of their log.
  std::string close(std::vector<std::string> files, double seconds,
                    const std::string& command_line);
};

// Goes on where a run with the same inputs and options stopped. The files replace earlier ones only
// when all are whole.
Outcome write_grm_files(const Selection& selection, GrmOptions options, const GrmOutput& output,
                        Context context);

struct MergeOptions {
  std::string prefix;
  std::optional<std::string> out;    // default: the prefix
  std::optional<std::size_t> parts;  // if there are parts of several splits
  bool deletes_parts = false;
  std::string command_line;
};

// Throws, and names them, if any parts are absent, damaged or from another job.
Outcome merge_parts(const MergeOptions& options, const Context& context);

}  // namespace bedgram
