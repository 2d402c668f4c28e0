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
      lines << "\t" << short_number(columns[at]);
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

void write_loadings(const OutputFile& file, const Components& components,
                    const std::vector<Variant>& variants) {
  write_table(
      file, "#CHROM\tID\tA1\tA2\tCENTER\tSCALE", variants.size(), components.loadings,
      [&](std::size_t row) {
        std::string label;
        for (const std::string_view field : {variants[row].chromosome, variants[row].id,
                                             variants[row].allele1, variants[row].allele2}) {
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
  std::optional<Fileset> other;
  if (!projected.empty()) other.emplace(projected, input.access());
  Progress progress(quiet);
  OutputSet outputs;
  const OutputFile& scores = outputs.add(out + ".eigenvec", 0);
  const OutputFile& log = outputs.add(out + ".log", 0);
  const Pca result = compute_pca(selection, options_for(fileset), pca, progress.attach(context));
  progress.clear();

  Outcome outcome{result.summary, result.warnings};
  write_scores(scores, selection, result.scores);
  std::string values;
  for (const double value : result.components.eigenvalues) values += short_number(value) + "\n";
  outputs.add_text(out + ".eigenval", values);

  const std::vector<Variant> variants =
      fileset.variants(writes_loadings || other ? result.variants : Indices{});
  if (writes_loadings) {
    write_loadings(outputs.add(out + ".loadings", 0), result.components, variants);
  } else {
    outputs.retire(out + ".loadings");
  }
  if (!other) outputs.retire(out + ".projected.eigenvec");
  if (other) {
    const Selection everyone(*other);
    const Projection projection = project(everyone, result.components, variants, context);
    write_scores(outputs.add(out + ".projected.eigenvec", 0), everyone, projection.scores);
    outcome.summary.insert(outcome.summary.end(), projection.summary.begin(),
                           projection.summary.end());
    outcome.warnings.insert(outcome.warnings.end(), projection.warnings.begin(),
                            projection.warnings.end());
  }
  commit(outputs, log, outcome, progress.seconds());
  print(outcome);
}

}  // namespace bedgram::cli
