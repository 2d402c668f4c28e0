#include "commands.hpp"
#include "progress.hpp"

namespace bedgram::cli {

// The reference decides the variants, so their filters apply to it.
void GrmCommand::run() const {
  const Fileset fileset(input.paths(), input.access());
  Selection selection(fileset);
  input.select_samples(selection);
  std::optional<Fileset> reference_fileset;
  std::optional<Selection> reference;
  if (!against.empty()) reference.emplace(reference_fileset.emplace(against, input.access()));
  if (reference && against_keep) reference->keep(*against_keep);
  input.select_variants(reference ? *reference : selection);

  GrmOptions own =
      reference_fileset ? options_for(*reference_fileset, &fileset) : options_for(fileset);
  own.against = reference ? &*reference : nullptr;
  GrmOutput files = output;
  files.prefix = out;
  files.command_line = command_line;
  files.inputs = inputs(fileset, reference_fileset ? &*reference_fileset : nullptr);
  if (against_keep) files.inputs.push_back(*against_keep);
  Progress progress(quiet);
  const Outcome outcome =
      write_grm_files(selection, std::move(own), files, progress.attach(context));
  progress.clear();
  print(outcome, progress.warnings_shown());
}

void MergeCommand::run() const {
  MergeOptions own = options;
  own.command_line = command_line;
  Progress progress(quiet);
  const Outcome outcome = merge_parts(own, progress.attach(context));
  progress.clear();
  print(outcome);
}

}  // namespace bedgram::cli
