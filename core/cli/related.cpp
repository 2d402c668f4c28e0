#include "bedgram/related.hpp"

#include "bedgram/text.hpp"
#include "commands.hpp"
#include "progress.hpp"

namespace bedgram::cli {
namespace {

std::string ids_of(const Sample& sample) { return sample.fid + "\t" + sample.iid; }

void write_pairs(const OutputFile& file, const Relatives& relatives,
                 const std::vector<Sample>& samples) {
  TextWriter lines(file);
  lines << "#FID1\tIID1\tFID2\tIID2\tNSNP\tHETHET\tIBS0\tKINSHIP\tDEGREE\n";
  for (const RelatedPair& pair : relatives.pairs) {
    const std::optional<int> degree = pair.degree();
    lines << ids_of(samples[pair.later]) << "\t" << ids_of(samples[pair.earlier]) << "\t"
          << std::to_string(pair.shared) << "\t"
          << short_number(share(pair.both_heterozygous, pair.shared)) << "\t"
          << short_number(share(pair.opposite_homozygotes, pair.shared)) << "\t"
          << short_number(pair.kinship) << "\t" << (degree ? std::to_string(*degree) : "NA")
          << "\n";
  }
  lines.flush();
}

void write_list(const OutputFile& file, const Relatives& relatives,
                const std::vector<Sample>& samples, bool unrelated) {
  TextWriter lines(file);
  lines << "#FID\tIID\n";
  for (std::size_t at = 0; at < samples.size(); ++at) {
    if (relatives.unrelated[at] == unrelated) lines << ids_of(samples[at]) << "\n";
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
  progress.clear();

  const std::vector<Sample> samples = selection.sample_records();
  write_pairs(pairs, relatives, samples);
  write_list(kept, relatives, samples, true);
  write_list(removed, relatives, samples, false);
  Outcome outcome{relatives.report.summary, relatives.report.warnings};
  commit(outputs, log, outcome, progress.seconds());
  print(outcome, progress.warnings_shown());
}

}  // namespace bedgram::cli
