#include "bedgram/pca.hpp"

#include <algorithm>
#include <cmath>

#include "algebra/lanczos.hpp"
#include "algebra/lapack.hpp"
#include "bedgram/text.hpp"
#include "engine/summary.hpp"
#include "geno/alignment.hpp"
#include "geno/counts.hpp"
#include "model/conventions.hpp"
#include "products/checked_multiplier.hpp"
#include "products/expand.hpp"
#include "util/resources.hpp"

namespace bedgram {
namespace {

constexpr std::size_t kMostComponents = 1000;

void validate(const GrmOptions& grm, const PcaOptions& options) {
  const auto require = [](bool holds, const std::string& message) {
    if (!holds) throw Error(Fault::usage, message);
  };
  require(options.components >= 1 && options.components <= kMostComponents,
          "The number of components must be from 1 to " + with_commas(kMostComponents) + ".");
  require(options.tolerance >= 1e-12 && options.tolerance <= 0.1,
          "The tolerance must be from 1e-12 to 0.1.");
  require(Rules(grm).estimator->is_additive(),
          "A PCA takes an additive method: " + additive_method_names() + ".");
}

// A variant with no weight adds nothing, as if its scale were infinite.
Components describe(const Model& model) {
  Components components{.divisor = model.segments.front().divisor};
  for (const VariantModel& variant : model.variants) {
    components.scaling.centers.push_back(variant.allele1_is_minor ? variant.mean
                                                                  : 2 - variant.mean);
    components.scaling.scales.push_back(1 / std::sqrt(variant.weight));
  }
  return components;
}

double sum_of_squares(const CodedMatrix& matrix, Team& team) {
  const std::vector<Counts> counts = count_by_variant(matrix.view, team);
  double sum = 0;
  for (std::size_t at = 0; at < counts.size(); ++at) {
    const CodeValues values = matrix.values_of(at);
    for (unsigned code = 0; code < 4; ++code)
      sum += counts[at].by_code()[code] * values[code] * values[code];
  }
  return sum;
}

// Drops the components beyond the rank, and makes each one's largest score positive.
void take_pairs(EigenPairs pairs, std::size_t samples, Pca& pca) {
  std::erase_if(pairs.values,
                [largest = pairs.values[0]](double one) { return one < 1e-11 * largest; });
  pairs.vectors.resize(pairs.values.size() * samples);
  for (std::size_t at = 0; at < pairs.values.size(); ++at) {
    const std::span own = std::span(pairs.vectors).subspan(at * samples, samples);
    if (std::ranges::max(own, {}, [](double score) { return std::abs(score); }) > 0) continue;
    for (double& score : own) score = -score;
  }
  pca.components.eigenvalues = std::move(pairs.values);
  pca.scores = std::move(pairs.vectors);
}

// Between unit-length scores and loadings, either way.
void divide_by_singular_values(const Components& components, std::vector<double>& columns) {
  const std::size_t height = columns.size() / components.eigenvalues.size();
  for (std::size_t at = 0; at < columns.size(); ++at) {
    columns[at] /= std::sqrt(components.divisor * components.eigenvalues[at / height]);
  }
}

void warn_of_gaps(const Selection& selection, const View& view, const Context& context,
                  std::vector<std::string>& warnings) {
  const std::vector<Counts> counts = count_by_sample(view, context);
  std::vector<std::string> names = selection.names();
  std::vector<std::string> gappy;
  for (std::size_t at = 0; at < counts.size(); ++at) {
    if (counts[at].missing_rate() > 0.1) gappy.push_back(std::move(names[at]));
  }
  if (gappy.empty()) return;
  warnings.push_back("More than 10% of the calls are missing in " +
                     counted(gappy.size(), "sample") +
                     ", whose scores shrink toward 0: " + first_few(gappy) + ".");
}

}  // namespace

Pca compute_pca(const Selection& selection, GrmOptions grm, const PcaOptions& options,
                const Context& context) {
  validate(grm, options);
  grm.missing = MissingRule::mean;
  require_unique_ids(selection.sample_records(), selection.fileset().fam_path());
  const std::size_t samples = selection.samples().size();
  EigenProblem problem{samples, std::min(options.components, samples), options.tolerance};
  const std::size_t width = problem.block_width() + problem.wanted;
  MemoryBudget(context).require(
      static_cast<double>(selection.fileset().bytes_held() +
                          selection.variants().size() * (120 + 8 * width) +
                          samples * (400 + 8 * (problem.basis_width() + 2 * width))),
      "A PCA of " + counted(samples, "sample") + " and " +
          counted(selection.variants().size(), "variant"));

  // Its matrices are small, and its idle threads would take the cores from the products.
  lapack(1);
  Team team(context);
  const Model model = make_model(selection, grm, team);
  const std::size_t variants = model.variants.size();
  Pca pca{describe(model), model.genotypes.variants};
  Components& components = pca.components;
  const CodedMatrix matrix{model.view(), components.scaling.centers, components.scaling.scales};
  pca.trace = sum_of_squares(matrix, team) / components.divisor;
  if (pca.trace == 0)
    throw Error(Fault::usage, "The samples do not differ, so there are no components.");

  constexpr std::size_t kUsualProducts = 30;
  CheckedMultiplier multiplier(
      matrix.view, values_of(matrix),
      choose_multiplier(context.device, matrix.view, kUsualProducts * problem.block_width()), team);
  std::vector<double> between(variants * problem.block_width());
  problem.times = [&](Columns<const double> operand, Columns<double> result) {
    multiplier.transposed_times(operand, {0, variants}, {between.data(), operand.count, variants},
                                [](double) {});
    for (double& value : between) value /= components.divisor;
    multiplier.times({between.data(), operand.count, variants}, result, [](double) {});
  };
  double furthest = 0;
  problem.on_progress = [&](double done) {
    team.report_progress(furthest = std::max(furthest, done));
  };
  EigenPairs pairs = largest_eigenpairs(problem);
  if (pairs.residual > options.tolerance) {
    throw Error(Fault::usage, "The PCA has not converged after " +
                                  counted(pairs.products, "iteration") + ": its residual is " +
                                  short_number(pairs.residual) + ". Raise the tolerance.");
  }

  pca.summary = describe_input(model, selection, grm);
  pca.warnings = input_warnings(model, selection, grm);
  if (model.missing_calls > 0) warn_of_gaps(selection, model.view(), context, pca.warnings);
  const std::size_t iterations = pairs.products;
  take_pairs(std::move(pairs), samples, pca);
  const std::size_t count = components.eigenvalues.size();
  components.loadings.resize(variants * count);
  multiplier.transposed_times({pca.scores.data(), count, samples}, {0, variants},
                              {components.loadings.data(), count, variants}, [](double) {});
  divide_by_singular_values(components, components.loadings);

  pca.summary.push_back("Found " + counted(count, "component") + " of the " +
                        std::string(Rules(grm).method) + ", mean-imputed GRM in " +
                        counted(iterations, "iteration") + ", to a tolerance of " +
                        short_number(options.tolerance) + ".");
  describe_device(multiplier.describe(), multiplier.why_no_gpu(), pca.summary);
  if (count < options.components) {
    pca.warnings.push_back("The GRM has a rank of " + with_commas(count) +
                           ", so there are no more components.");
  }
  return pca;
}

Projection project(const Selection& selection, const Components& components,
                   std::span<const Variant> variants, const Context& context) {
  const Fileset& fileset = selection.fileset();
  const Alignment alignment(variants, fileset.variants(selection.variants()));
  alignment.require_some(fileset.name(), "the PCA");

  // For the other allele, (count - center) / scale is (2 - count - center) / scale.
  Indices positions;
  Scaling scaling;
  std::vector<double> loadings;
  for (std::size_t at = 0; at < variants.size(); ++at) {
    const Alignment::Match match = alignment.matches[at];
    if (!match.found()) continue;
    const bool is_same = match.kind == Alignment::Kind::same;
    positions.push_back(selection.variants()[match.place]);
    scaling.centers.push_back(is_same ? components.scaling.centers[at]
                                      : 2 - components.scaling.centers[at]);
    scaling.scales.push_back(is_same ? components.scaling.scales[at]
                                     : -components.scaling.scales[at]);
  }
  for (std::size_t at = 0; at < components.loadings.size(); ++at) {
    if (alignment.matches[at % variants.size()].found())
      loadings.push_back(components.loadings[at]);
  }

  const std::size_t samples = selection.samples().size();
  const std::size_t count = components.eigenvalues.size();
  Projection projection{std::vector<double>(samples * count),
                        {alignment.describe(fileset.name(), "the PCA")},
                        selection.warnings()};
  multiply(
      {CodedMatrix{{&fileset, selection.samples(), positions}, scaling.centers, scaling.scales}},
      {Columns<const double>{loadings.data(), count, positions.size()}, positions.size()},
      {projection.scores.data(), count, samples}, context);
  divide_by_singular_values(components, projection.scores);
  for (std::string& warning : alignment.warnings(
           fileset.name(), "the PCA",
           "That shrinks its scores toward 0. Run the PCA on the variants that both have.")) {
    projection.warnings.push_back(std::move(warning));
  }
  warn_of_gaps(selection, {&fileset, selection.samples(), positions}, context, projection.warnings);
  return projection;
}

}  // namespace bedgram
