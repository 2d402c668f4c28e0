#include "bedgram/related.hpp"

#include "bedgram/grm_io.hpp"
#include "commands.hpp"
#include "progress.hpp"

namespace bedgram::cli {
namespace {

void write_list(const OutputFile& file, const Relatives& relatives,
                const std::vector<Sample>& samples, bool unrelated) {
  TextWriter lines(file);
  lines << "#FID\tIID\n";
  for (std::size_t at = 0; at < samples.size(); ++at) {
    if (relatives.unrelated[at] == unrelated)
      lines << samples[at].fid << "\t" << samples[at].iid << "\n";
  }
  lines.flush();
}

}  // namespace

void RelatedCommand::run() const {
  const Fileset fileset(input.paths(), input.access());
  const Selection selection = input.select(fileset);
  Progress progress(quiet);
  const PrefixLock lock = lock_prefix(out);
  OutputSet outputs(inputs(fileset));
  const OutputFile& pairs = outputs.add(out + ".kin0", 0);
  const OutputFile& kept = outputs.add(out + ".king.cutoff.in.id", 0);
  const OutputFile& removed = outputs.add(out + ".king.cutoff.out.id", 0);
  const OutputFile& log = outputs.add_log(out + ".log");
  const Relatives relatives =
      find_relatives(selection, options_for(fileset), progress.attach(job_context()));

  const std::vector<Sample> samples = selection.sample_records();
  write_kinship_table(pairs, relatives.pairs, samples, progress.attach(job_context()));
  progress.clear();
  write_list(kept, relatives, samples, true);
  write_list(removed, relatives, samples, false);
  Outcome outcome{relatives.report.summary, relatives.report.warnings};
  commit(outputs, log, outcome, progress.seconds());
  print(outcome, progress.warnings_shown());
}

}  // namespace bedgram::cli
