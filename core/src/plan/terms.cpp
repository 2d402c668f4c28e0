#include "plan/terms.hpp"

#include <algorithm>
#include <cmath>

#include "cpu/sample_sums.hpp"
#include "plan/missing_rows.hpp"
#include "plan/weights.hpp"

namespace bedgram {
namespace {

enum TermSum : std::size_t { kAsRow, kAsColumn, kExact, kError };

constexpr double kRowsShare = 0.15;  // of the error; the weights get the rest

// The device gives the sum of w * x_i * (x_j - 1), for the filled dosages x and the approximated
// weights w. kAsRow and kAsColumn complete it to w * (x_i - mean) * (x_j - mean).
SumTable sums_of(const VariantModel& variant, double residual) {
  const double weight = variant.weight - residual;
  const std::array<int, 4> dosages = variant.filled_dosages();
  const CodeValues centered = variant.centered();
  SumTable table{};
  for (std::size_t code = 0; code < table.size(); ++code) {
    const double square = centered[code] * centered[code];
    table[code][kAsRow] = weight * (1 - variant.mean) * dosages[code];
    table[code][kAsColumn] = weight * variant.mean * (variant.mean - dosages[code]);
    table[code][kExact] = variant.weight * square;
    table[code][kError] = std::abs(residual) * square;
  }
  return table;
}

// What every matrix allows.
struct Tolerance {
  std::vector<double> relative;  // for each sample: its kError over its kExact
  double row_step = HUGE_VAL;
};

Tolerance tolerance_for(const Model& model, std::span<const MatrixPlan> matrices, double error) {
  Tolerance tolerance{std::vector<double>(model.sample_count(), HUGE_VAL)};
  for (const MatrixPlan& matrix : matrices) {
    double most_missing = 1;
    for (std::size_t sample = 0; sample < matrix.own.size(); ++sample) {
      const double mass = model.counts_pairs() ? matrix.own[sample][kMass] : matrix.mass;
      if (mass < matrix.planned_for) continue;
      tolerance.relative[sample] = std::min(tolerance.relative[sample],
                                            (1 - kRowsShare) * error * matrix.planned_for / mass);
      most_missing = std::max(
          most_missing, static_cast<double>(matrix.variant_count) - matrix.own[sample][kShared]);
    }
    // An entry has a row for each missing call of either sample, and each is off by half a step.
    tolerance.row_step = std::min(
        tolerance.row_step, kRowsShare * error * matrix.unit * matrix.planned_for / most_missing);
  }
  return tolerance;
}

// By Cauchy and Schwarz, the plan is good enough if this is at most 1.
double worst_excess(const std::vector<Sums>& sums, const Tolerance& tolerance) {
  double worst = 0;
  for (std::size_t sample = 0; sample < sums.size(); ++sample) {
    if (sums[sample][kExact] == 0) continue;
    worst =
        std::max(worst, sums[sample][kError] / sums[sample][kExact] / tolerance.relative[sample]);
  }
  return worst;
}

void add_panels(const Model& model, std::size_t first_variant, const WeightPlan& weights,
                Program& program) {
  for (const ScaleGroup& group : weights.groups) {
    const Range terms{program.terms.size(), program.terms.size() + group.factors.size()};
    for (const Factors& factors : group.factors) {
      Term& term = program.terms.emplace_back();
      term.variant = static_cast<Index>(first_variant + factors.variant);
      const std::array<int, 4> dosages = model.variants[term.variant].filled_dosages();
      for (std::size_t code = 0; code < dosages.size(); ++code) {
        term.left[code] = static_cast<std::int8_t>(factors.a * dosages[code]);
        term.right[code] = static_cast<std::int8_t>(factors.b * (dosages[code] - 1));
      }
    }
    for (std::size_t panel = 0; panel < terms.piece_count(kLongestPanel); ++panel) {
      program.panels.push_back({group.scale, terms.piece(panel, kLongestPanel)});
    }
  }
}

}  // namespace

PlannedSum plan_int8_terms(const Model& model, Range variants, std::span<const MatrixPlan> matrices,
                           double error, Team& team) {
  const Tolerance tolerance = tolerance_for(model, matrices, error);
  const auto own = std::span(model.variants).subspan(variants.begin, variants.size());
  std::vector<double> exact(own.size());
  std::ranges::transform(own, exact.begin(), &VariantModel::weight);

  const auto samples = static_cast<double>(model.sample_count());
  // Planning may take a few percent of the time of the products that it shortens.
  const double effort = samples * samples * static_cast<double>(own.size()) / 20000;
  // A sample's error is near the mean over the variants; a margin saves planning twice. The left
  // entries are a times a dosage of up to 2.
  PlannerGoal goal{.mean_error = 0.9 * std::min(error, std::ranges::min(tolerance.relative)),
                   .largest_a = 63,
                   .largest_b = 127,
                   .good_panel = 32768,
                   .effort = static_cast<std::size_t>(std::min(effort, 1e9))};

  for (double margin = 0.95;; margin /= 2) {
    const WeightPlan weights = plan_weights(exact, goal);
    const std::vector<Sums> sums =
        sum_by_sample(model.view().only_variants(variants), team,
                      [&](std::size_t at) { return sums_of(own[at], weights.residuals[at]); });
    if (const double excess = worst_excess(sums, tolerance); excess > 1) {
      goal.mean_error *= margin / excess;
      continue;
    }
    PlannedSum planned{{}, Offsets(sums.size())};
    add_panels(model, variants.begin, weights, planned.program);
    planned.program.missing_rows =
        plan_missing_rows(model, variants, weights.residuals, tolerance.row_step);
    for (std::size_t sample = 0; sample < sums.size(); ++sample) {
      planned.offsets.of_row[sample] = sums[sample][kAsRow];
      planned.offsets.of_column[sample] = sums[sample][kAsColumn];
    }
    return planned;
  }
}

PlannedSum plan_real_terms(const Model& model, Range variants) {
  PlannedSum planned{{}, Offsets(model.sample_count())};
  RealTerms& terms = planned.program.real_terms;
  for (std::size_t at = variants.begin; at < variants.end; ++at) {
    terms.variants.push_back(static_cast<Index>(at));
    for (double& value : terms.values.emplace_back(model.values_of(model.variants[at]))) {
      value *= std::sqrt(model.variants[at].weight);
    }
  }
  return planned;
}

}  // namespace bedgram
