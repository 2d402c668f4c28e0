#include <cmath>

#include "bedgram/text.hpp"
#include "commands.hpp"
#include "progress.hpp"

namespace bedgram::cli {
namespace {

// A header, then for each row what `label_of` gives and its value in each column.
template <typename LabelOf>
void write_table(const OutputFile& file, const std::string& header, std::size_t rows,
                 const std::vector<double>& columns, const LabelOf& label_of) {
  TextWriter lines(file);
  lines << header;
  for (std::size_t at = 1; at * rows <= columns.size(); ++at) lines << "\tPC" << std::to_string(at);
  for (std::size_t row = 0; row < rows; ++row) {
    lines << "\n" << label_of(row);
    for (std::size_t at = row; at < columns.size(); at += rows)
      lines << "\t" << (std::isnan(columns[at]) ? "NA" : short_number(columns[at]));
  }
  lines << "\n";
  lines.flush();
}

void write_scores(const OutputFile& file, const Selection& selection,
                  const std::vector<double>& scores) {
  const std::vector<Sample> samples = selection.sample_records();
  write_table(file, "#FID\tIID", samples.size(), scores,
              [&](std::size_t row) { return samples[row].fid + "\t" + samples[row].iid; });
}

void write_loadings(const OutputFile& file, const Fileset& fileset, const Pca& pca) {
  const Components& components = pca.components;
  write_table(file, "#CHROM\tID\tA1\tA2\tCENTER\tSCALE", pca.variants.size(), components.loadings,
              [&](std::size_t row) {
                const Variant variant = fileset.variant(pca.variants[row]);
                std::string label;
                for (const std::string_view field :
                     {variant.chromosome, variant.id, variant.allele1, variant.allele2}) {
                  label.append(field).append("\t");
                }
                return label + exact_number(components.scaling.centers[row]) + "\t" +
                       exact_number(components.scaling.scales[row]);
              });
}

}  // namespace

void PcaCommand::run() const {
  const Fileset fileset(input.paths(), input.access());
  const Selection selection = input.select(fileset);
  const auto other =
      projected.empty() ? nullptr : std::make_unique<const Fileset>(projected, input.access());
  Progress progress(quiet);
  const PrefixLock lock = lock_prefix(out);
  OutputSet outputs(inputs(fileset, other.get()));
  const auto add_or_retire = [&](bool is_wanted, const char* suffix) -> const OutputFile* {
    if (is_wanted) return &outputs.add(out + suffix, 0);
    outputs.retire(out + suffix);
    return nullptr;
  };
  const OutputFile& values = outputs.add(out + ".eigenval", 0);
  const OutputFile* const loadings = add_or_retire(writes_loadings, ".loadings");
  const OutputFile* const projected_scores = add_or_retire(other != nullptr, ".projected.eigenvec");
  const OutputFile& scores = outputs.add(out + ".eigenvec", 0);
  const OutputFile& log = outputs.add_log(out + ".log");

  // While one fileset is worked on, the other is held too.
  Context finding = progress.attach(job_context());
  Context projecting = finding;
  projecting.held_bytes = fileset.bytes_held() + selection.variants().size() * sizeof(Index);
  if (other) {
    finding.held_bytes = other->bytes_held();
    const std::size_t samples = selection.samples().size();
    require_room_to_project(
        Selection(*other),
        {samples, selection.variants().size(), std::min(pca.components, samples)}, projecting);
  }
  PcaOptions wanted = pca;
  wanted.has_loadings = writes_loadings || other;
  const Pca result = compute_pca(selection, options_for(fileset, other.get()), wanted, finding);

  Outcome outcome{result.summary, result.warnings};
  write_scores(scores, selection, result.scores);
  TextWriter lines(values);
  for (const double value : result.components.eigenvalues) lines << short_number(value) << "\n";
  lines.flush();
  if (loadings != nullptr) write_loadings(*loadings, fileset, result);
  if (other) {
    const Selection everyone(*other);
    const Projection found =
        project(everyone, result, fileset.variants(result.variants), projection, projecting);
    write_scores(*projected_scores, everyone, found.scores);
    outcome.summary.insert(outcome.summary.end(), found.summary.begin(), found.summary.end());
    outcome.warnings.insert(outcome.warnings.end(), found.warnings.begin(), found.warnings.end());
  }
  progress.clear();
  commit(outputs, log, outcome, progress.seconds());
  print(outcome, progress.warnings_shown());
}

}  // namespace bedgram::cli
