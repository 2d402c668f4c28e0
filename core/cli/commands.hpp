#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bedgram/batch.hpp"
#include "bedgram/output.hpp"
#include "bedgram/pca.hpp"
#include "bedgram/simulate.hpp"

namespace bedgram::cli {

// The filesets, and what to take from them.
struct Input {
  std::vector<std::string> filesets;
  std::vector<std::string> bfiles;
  std::optional<std::string> mbfile;
  std::optional<std::string> keep;
  std::optional<std::string> remove;
  std::optional<std::string> extract;
  std::optional<std::string> exclude;
  std::vector<std::string> chromosomes;
  std::vector<std::string> not_chromosomes;
  bool ordinary_reads = false;

  [[nodiscard]] bool given() const { return !filesets.empty() || !bfiles.empty() || mbfile; }

  [[nodiscard]] Access access() const { return ordinary_reads ? Access::reads : Access::mapped; }

  [[nodiscard]] std::vector<std::string> paths() const;
  [[nodiscard]] Selection select(const Fileset& fileset) const;
  void select_samples(Selection& selection) const;
  void select_variants(Selection& selection) const;
};

// What the commands that write a log share.
struct Run {
  Context context;
  std::string out;
  bool quiet = false;
  std::string command_line;

  // The summary and the warnings, but for those that were shown early.
  void print(const Outcome& outcome, const std::vector<std::string>& shown = {}) const;

  // Writes the log, and gives the files their names.
  void commit(OutputSet& outputs, const OutputFile& log, Outcome& outcome, double seconds) const;
};

// And those that start from a model of the variants.
struct Analysis : Run {
  Input input;
  GrmOptions options;
  std::optional<std::string> frequency_file;
  std::optional<std::string> weight_file;

  // With the two files read. `other` is the job's second fileset, if it has one.
  [[nodiscard]] GrmOptions options_for(const Fileset& fileset,
                                       const Fileset* other = nullptr) const;

  // Every file that the job reads.
  [[nodiscard]] std::vector<std::string> inputs(const Fileset& fileset,
                                                const Fileset* other = nullptr) const;

  // With temporary files beside the output, unless the user has chosen their place.
  [[nodiscard]] Context job_context() const;
};

struct GrmCommand : Analysis {
  GrmOutput output;
  std::vector<std::string> against;
  std::optional<std::string> against_keep;

  void run() const;
};

struct MergeCommand : Run {
  MergeOptions options;

  void run() const;
};

struct RelatedCommand : Analysis {
  void run() const;
};

struct PcaCommand : Analysis {
  PcaOptions pca;
  bool writes_loadings = false;
  std::vector<std::string> projected;
  ProjectionRule projection = ProjectionRule::corrected;

  void run() const;
};

struct InfoCommand {
  Input input;
  Context context;
  bool devices = false;

  void run() const;
};

struct SimulateCommand : Run {
  Cohort cohort;
  bool force = false;

  void run() const;
};

// Runs the command that the arguments name, and returns the exit status.
int parse_and_run(int argc, char** argv);

}  // namespace bedgram::cli
