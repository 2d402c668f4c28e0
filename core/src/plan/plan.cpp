#include "plan/plan.hpp"

#include <algorithm>
#include <cmath>

#include "plan/tables.hpp"
#include "plan/terms.hpp"

namespace bedgram {
namespace {

// A screen may be off by this share of the cutoff, and is of no use below the smallest.
constexpr double kScreenMargin = 0.25;
constexpr double kSmallestScreenedCutoff = 0.01;

// Each table is off by at most half a step where a sample is exposed, so a pair's sum is off by at
// most a quarter step times the two samples' exposures.
double step_for(const Model& model, std::span<const MatrixPlan> matrices, double error) {
  double step = HUGE_VAL;
  for (const MatrixPlan& matrix : matrices) {
    double exposure = 1;
    for (const Tally& own : matrix.own) {
      if (model.counts_pairs() && own[kMass] < matrix.planned_for) continue;
      exposure = std::max(exposure, own[kExposure]);
    }
    step = std::min(step, 2 * error * matrix.unit * matrix.planned_for / exposure);
  }

  // Equal weights are a whole number of steps. With no missing call they are one, exactly.
  const double weight = std::ranges::max(model.variants, {}, &VariantModel::weight).weight;
  const auto differs = [&](const VariantModel& one) {
    return one.weight != 0 && one.weight != weight;
  };
  if (!model.is_additive() || std::ranges::any_of(model.variants, differs)) return step;
  return model.missing_calls == 0 ? weight : weight / std::ceil(weight / step);
}

// An int8 term is not centred, so float64 has to take sums as large as the weights off its result.
// Their rounding must stay within the error. Under LOCO it reaches every matrix.
bool can_center_terms(const Model& model, std::span<const MatrixPlan> matrices, double error) {
  double weight = 0;
  for (const VariantModel& variant : model.variants) weight += variant.weight;
  return !model.is_additive() || std::ranges::all_of(matrices, [&](const MatrixPlan& matrix) {
    return 4e-16 * weight <= error * matrix.unit * matrix.planned_for;
  });
}

// An additive weight is rounded first. The tables are then exact but for missing calls, and the
// result is the GRM of slightly different weights.
TableOf product_tables(const Model& model, double step) {
  return [&model, step](const VariantModel& variant) {
    const double weight =
        model.is_additive() ? std::rint(variant.weight / step) * step : variant.weight;
    const CodeValues values = model.values_of(variant);
    PairTable<double> table;
    for (unsigned row = 0; row < 4; ++row) {
      for (unsigned column = 0; column < 4; ++column) {
        table[row][column] = weight * (values[row] * values[column]);
      }
    }
    return table;
  };
}

TableOf shared_tables(bool by_mass) {
  return [by_mass](const VariantModel& variant) {
    const double mass = by_mass ? variant.mass : 1;
    const CodeValues called{mass, 0, mass, mass};
    return PairTable<double>{called, {}, called, called};
  };
}

TableOf counting_tables(const Counting& counting, std::size_t sum) {
  const PairTable<Tally> tallies = counts_by_code(counting);
  PairTable<double> table;
  for (std::size_t at = 0; at < 16; ++at) table[at / 4][at % 4] = tallies[at / 4][at % 4][sum];
  return [table](const VariantModel&) { return table; };
}

class PlanMaker {
 public:
  PlanMaker(const Model& model, std::vector<MatrixPlan> matrices, double error,
            Arithmetic arithmetic, Team& team)
      : model_(model), error_(error), arithmetic_(arithmetic), team_(team) {
    plan_.matrices = std::move(matrices);
    if (model.estimator->product == nullptr) return;
    // Double precision takes 64-bit integers anyway, and they have bits to spare.
    const bool is_double = error < 1e-8;
    step_ = step_for(model, plan_.matrices, is_double ? error / 1024 : 0.99 * error);
    can_center_terms_ = can_center_terms(model, plan_.matrices, error);
    coarsest_ = is_double ? 1024 * step_ : step_;
  }

  Plan make(std::optional<double> cutoff) && {
    plan_.of_segment.resize(model_.segments.size());
    plan_.has_extreme_weights = std::ranges::any_of(plan_.matrices, &MatrixPlan::is_dwarfed) ||
                                (arithmetic_ == Arithmetic::int8_terms && !can_center_terms_);
    for (std::size_t sum = 0; sum < model_.sum_count(); ++sum) {
      for (MatrixPlan& matrix : plan_.matrices)
        matrix.offsets[sum] = Offsets(model_.sample_count());
      for (std::size_t segment = 0; segment < model_.segments.size(); ++segment) {
        PlannedSum planned = plan_sum(sum, model_.segments[segment].variants);
        plan_.has_extreme_weights |= planned.has_remainders;
        plan_.of_segment[segment][sum] = add(std::move(planned.program));
        for (MatrixPlan& matrix : plan_.matrices) {
          if (matrix.has(segment)) matrix.offsets[sum].add(planned.offsets);
        }
      }
    }
    // The survivors are computed on the host, so only there do they get the bits of a dense job.
    if (cutoff >= kSmallestScreenedCutoff && arithmetic_ == Arithmetic::tables && !model_.loco) {
      add_screen(*cutoff);
    }
    return std::move(plan_);
  }

 private:
  ProgramNumber add(Program program) {
    if (program.empty()) return std::nullopt;
    plan_.programs.push_back(std::move(program));
    return plan_.programs.size() - 1;
  }

  // The masses have a mean of 1, but a LOCO matrix may lack the chromosome that has nearly all.
  double usual_mass() {
    double least = 1;
    for (const MatrixPlan& matrix : plan_.matrices) {
      least = std::min(least, matrix.mass / static_cast<double>(matrix.variant_count));
    }
    if (least > 1.0 / 16) return 1;
    plan_.has_extreme_weights = true;
    return least;
  }

  PlannedSum plan_sum(std::size_t sum, Range variants) {
    if (const Counting* counting = model_.estimator->counting) {
      return plan_tables(model_, variants, counting_tables(*counting, sum), {1}, team_);
    }
    if (sum == kShared) return plan_tables(model_, variants, shared_tables(false), {1}, team_);
    // An entry may be hundreds of times its scale, and the mass's error is a share of the entry.
    if (sum == kMass) {
      return plan_tables(model_, variants, shared_tables(true),
                         {error_ / 0x1p24 * usual_mass(), HUGE_VAL}, team_);
    }
    if (arithmetic_ == Arithmetic::real_terms) return plan_real_terms(model_, variants);
    if (arithmetic_ == Arithmetic::int8_terms && model_.is_additive() && can_center_terms_) {
      return plan_int8_terms(model_, variants, plan_.matrices, 0.99 * error_, team_);
    }
    return plan_tables(model_, variants, product_tables(model_, step_), {step_, coarsest_}, team_);
  }

  void add_screen(double cutoff) {
    const MatrixPlan& matrix = plan_.matrices.front();
    Screen screen{plan_.of_segment[0][kMain], matrix.offsets[kMain],
                  std::vector<double>(model_.sample_count())};
    if (const Counting* counting = model_.estimator->counting) {
      if (counting->upper_bound != nullptr) plan_.screen = std::move(screen);
      return;
    }
    // Any step would be safe. The margin is for a typical pair, however poor the worst are.
    MatrixPlan typical = matrix;
    typical.planned_for = matrix.mass;
    std::vector<double> exposures;
    for (const Tally& own : matrix.own) exposures.push_back(own[kExposure]);
    std::ranges::sort(exposures);
    typical.own = {{0, 0, matrix.mass, exposures[exposures.size() * 9 / 10]}};
    const double step = step_for(model_, {&typical, 1}, kScreenMargin * cutoff);
    if (step > step_) {
      PlannedSum quick = plan_tables(model_, model_.segments[0].variants,
                                     product_tables(model_, step), {step}, team_);
      screen = {add(std::move(quick.program)), std::move(quick.offsets), screen.errors};
    }
    // A pair with little overlap gets its true sum, and not the plan's.
    const double steps = step > step_ ? step + step_ : model_.counts_pairs() ? step_ : 0;
    for (std::size_t sample = 0; sample < screen.errors.size(); ++sample) {
      const Tally& own = matrix.own[sample];
      const double rounding = 1e-9 * (own[kMain] + matrix.unit * matrix.mass);
      screen.errors[sample] = steps / 4 * own[kExposure] + rounding;
    }
    plan_.screen = std::move(screen);
  }

  const Model& model_;
  double error_;
  Arithmetic arithmetic_;
  Team& team_;
  double step_ = 1;
  double coarsest_ = 1;
  bool can_center_terms_ = true;
  Plan plan_;
};

}  // namespace

Plan make_plan(const Model& model, std::vector<MatrixPlan> matrices, double error,
               std::optional<double> cutoff, Arithmetic arithmetic, Team& team) {
  return PlanMaker(model, std::move(matrices), error, arithmetic, team).make(cutoff);
}

}  // namespace bedgram
