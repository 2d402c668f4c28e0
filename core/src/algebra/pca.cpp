#include "bedgram/pca.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "algebra/components.hpp"
#include "algebra/fingerprints.hpp"
#include "algebra/lanczos.hpp"
#include "algebra/lapack.hpp"
#include "algebra/shrinkage.hpp"
#include "bedgram/grm.hpp"
#include "bedgram/text.hpp"
#include "engine/summary.hpp"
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

double sum_of_squares(const CodedMatrix& matrix, std::span<const Counts> counts) {
  double sum = 0;
  for (std::size_t at = 0; at < counts.size(); ++at) {
    const CodeValues values = matrix.values_of(at);
    for (unsigned code = 0; code < 4; ++code)
      sum += counts[at].by_code()[code] * values[code] * values[code];
  }
  return sum;
}

// Drops the components beyond the rank, and makes each one's largest score positive.
void take_pairs(EigenPairs& pairs, std::size_t samples, Pca& pca) {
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

void require_room(const Selection& selection, const EigenProblem& problem, const Context& context) {
  constexpr std::size_t kLapackBytes = 8 << 20;
  const std::size_t width = problem.block_width() + problem.wanted;
  MemoryBudget(context).require(
      static_cast<double>(kLapackBytes + selection.fileset().bytes_held() +
                          selection.variants().size() * (120 + 8 * width) +
                          problem.side * (400 + sizeof(Fingerprints::Calls) +
                                          8 * (problem.basis_width() + 2 * width))),
      "A PCA of " + counted(problem.side, "sample") + " and " +
          counted(selection.variants().size(), "variant"));
}

Fingerprints take_fingerprints(const View& view, std::span<const Counts> counts,
                               const Scaling& scaling, Team& team) {
  Fingerprints fingerprints{choose_markers(counts)};
  std::vector<Marker> markers;
  for (const Index at : fingerprints.markers)
    markers.push_back({view.variants[at], scaling.centers[at] <= 1});
  fingerprints.of_samples = read_fingerprints(*view.source, view.samples, markers, team);
  return fingerprints;
}

// Its divisors differ from pair to pair, so it is no product of the genotypes, and has to be held.
// It sets the trace and the warnings.
std::vector<double> pairwise_grm(const Selection& selection, GrmOptions grm, std::size_t held_bytes,
                                 const Context& context, Pca& pca) {
  const std::size_t side = selection.samples().size();
  const std::size_t bytes = held_bytes + side * side * sizeof(double);
  require_memory(static_cast<double>(bytes), context,
                 "A PCA of the pairwise GRM of " + counted(side, "sample"),
                 "With missing set to mean, no matrix is held.");
  std::vector<double> matrix(side * side);
  MatrixSink sink({matrix.data()});
  grm.precision = Precision::full;
  pca.warnings = compute_grm(selection, grm, context, sink, {.sink_bytes = bytes}).warnings;
  if (std::ranges::any_of(matrix, [](double entry) { return std::isnan(entry); })) {
    throw Error(Fault::usage, "The pairwise GRM has no components. " + pca.warnings.back() +
                                  " Remove such samples, or set missing to mean.");
  }
  pca.trace = 0;
  for (std::size_t at = 0; at < side; ++at) pca.trace += matrix[at * side + at];
  return matrix;
}

EigenPairs solve(EigenProblem problem, Team& team) {
  double furthest = 0;
  problem.on_progress = [&](double done) {
    team.report_progress(furthest = std::max(furthest, done));
  };
  EigenPairs pairs = largest_eigenpairs(problem);
  if (pairs.residual > problem.tolerance) {
    throw Error(Fault::usage, "The PCA has not converged after " +
                                  counted(pairs.products, "iteration") + ": its residual is " +
                                  short_number(pairs.residual) + ". Raise the tolerance.");
  }
  return pairs;
}

// The loadings of a pairwise GRM are shorter than 1, and so is every product with them.
void shrink_by_lengths_of_loadings(Components& components) {
  const std::size_t height = components.scaling.centers.size();
  for (std::size_t at = 0; at < components.shrinkage.size(); ++at) {
    const double* const own = &components.loadings[at * height];
    components.shrinkage[at] *= std::sqrt(std::inner_product(own, own + height, own, 0.0));
  }
}

}  // namespace

Pca compute_pca(const Selection& selection, GrmOptions grm, const PcaOptions& options,
                const Context& context) {
  validate(grm, options);
  grm.missing =
      grm.missing.value_or(find_conventions(grm.like).missing.value_or(MissingRule::mean));
  require_unique_ids(selection.sample_records(), selection.fileset().fam_path());
  const std::size_t samples = selection.samples().size();
  EigenProblem problem{samples, std::min(options.components, samples), options.tolerance};
  require_room(selection, problem, context);

  Team team(context);
  const Model model = make_model(selection, grm, team);
  // But for a whole GRM, its matrices are small, and its idle threads would slow the products.
  lapack(model.counts_pairs() ? team.size() : 1);
  const std::size_t variants = model.variants.size();
  Pca pca{.components = describe(model),
          .variants = model.genotypes.variants,
          .names = selection.names(),
          .summary = describe_input(model, selection, grm),
          .warnings = input_warnings(model, selection, grm)};
  Components& components = pca.components;
  const CodedMatrix matrix{model.view(), components.scaling.centers, components.scaling.scales};
  {
    const std::vector<Counts> counts = count_by_variant(matrix.view, team);
    pca.trace = sum_of_squares(matrix, counts) / components.divisor;
    pca.fingerprints = take_fingerprints(matrix.view, counts, components.scaling, team);
  }
  if (pca.trace == 0)
    throw Error(Fault::usage, "The samples do not differ, so there are no components.");

  constexpr std::size_t kUsualProducts = 30;
  CheckedMultiplier multiplier(
      matrix.view, values_of(matrix),
      choose_multiplier(context.device, matrix.view, kUsualProducts * problem.block_width()), team);
  if (model.counts_pairs()) {
    const std::size_t held =
        120 * variants + samples * (sizeof(Fingerprints::Calls) +
                                    8 * (problem.basis_width() + 2 * problem.block_width()));
    problem.times = [samples, entries = pairwise_grm(selection, grm, held, context, pca)](
                        Columns<const double> operand, Columns<double> result) {
      multiply_dense({entries.data(), samples, samples}, operand, result);
    };
  } else {
    if (model.missing_calls > 0) warn_of_gaps(selection, model.view(), context, pca.warnings);
    problem.times = [&, between = std::vector<double>(variants * problem.block_width())](
                        Columns<const double> operand, Columns<double> result) mutable {
      multiplier.transposed_times(operand, {0, variants}, {between.data(), operand.count, variants},
                                  [](double) {});
      for (double& value : between) value /= components.divisor;
      multiplier.times({between.data(), operand.count, variants}, result, [](double) {});
    };
  }
  EigenPairs pairs = solve(std::move(problem), team);
  take_pairs(pairs, samples, pca);
  const std::size_t count = components.eigenvalues.size();
  components.loadings.resize(variants * count);
  multiplier.transposed_times({pca.scores.data(), count, samples}, {0, variants},
                              {components.loadings.data(), count, variants}, [](double) {});
  divide_by_singular_values(components, components.loadings);
  components.shrinkage =
      estimate_shrinkage(components.eigenvalues, pca.trace, samples, pairs.spectrum);
  if (model.counts_pairs()) shrink_by_lengths_of_loadings(components);

  pca.summary.push_back("Found " + counted(count, "component") + " of the " +
                        std::string(Rules(grm).method) +
                        (model.pairwise ? ", pairwise" : ", mean-imputed") + " GRM in " +
                        counted(pairs.products, "iteration") + ", to a tolerance of " +
                        short_number(options.tolerance) + ".");
  describe_device(multiplier.describe(), multiplier.why_no_gpu(), pca.summary);
  if (count < options.components) {
    pca.warnings.push_back("The GRM has a rank of " + with_commas(count) +
                           ", so there are no more components.");
  }
  return pca;
}

}  // namespace bedgram
