#include "plan/weights.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>
#include <unordered_map>

namespace bedgram {
namespace {

// The numbers a * b, and the nearest of them to any real number.
class Products {
 public:
  Products(int largest_a, int largest_b) : factor_a_(to_size(largest_a * largest_b) + 1) {
    const int largest = largest_a * largest_b;
    for (int a = 1; a <= largest_a; ++a) {
      for (int b = 1; b <= largest_b; ++b) factor_a_[to_size(a * b)] = a;
    }
    // Midpoints between products are multiples of a half, so a table by halves is exact.
    int below = 0;
    for (int product = 1; product <= largest; ++product) {
      if (factor_a_[to_size(product)] == 0) continue;
      nearest_.resize(to_size(below + product), static_cast<std::uint16_t>(below));
      below = product;
    }
    nearest_.push_back(static_cast<std::uint16_t>(below));
    last_half_ = static_cast<double>(nearest_.size() - 1);
  }

  [[nodiscard]] int nearest(double value) const {
    return nearest_[to_size(static_cast<int>(std::min(2 * value, last_half_)))];
  }

  [[nodiscard]] int largest() const { return nearest_.back(); }

  [[nodiscard]] int factor_a(int product) const { return factor_a_[to_size(product)]; }

 private:
  static std::size_t to_size(int value) { return static_cast<std::size_t>(value); }

  std::vector<int> factor_a_;
  std::vector<std::uint16_t> nearest_;
  double last_half_;
};

// The variants that share a weight get the same terms. Few samples allow few distinct weights.
struct WeightClass {
  double weight;
  double residual;
  std::size_t size = 0;

  struct Term {
    std::size_t group;
    std::int16_t a;
    std::int16_t b;
  };

  std::vector<Term> terms;

  [[nodiscard]] double relative_error() const { return std::abs(residual) / weight; }

  [[nodiscard]] double total_error() const { return static_cast<double>(size) * relative_error(); }
};

// One more term for each of some classes: scales are added one by one, and each class takes the
// one that fits it best.
class Round {
 public:
  Round(std::vector<WeightClass*> classes, const Products& products)
      : classes_(std::move(classes)), products_(products) {
    for (const WeightClass* one : classes_) {
      const double magnitude = std::abs(one->residual);
      fits_.push_back({magnitude, static_cast<double>(one->size) / one->weight, magnitude, 0});
      error_ += one->total_error();
    }
  }

  [[nodiscard]] double error() const { return error_; }

  // Scales at quantiles lose several bits. It works far better to fit one badly served class
  // exactly, somewhere in the middle of the products, where they are dense on both sides.
  void add_scale(std::mt19937_64& random) {
    const auto uniform = [&] { return std::ldexp(static_cast<double>(random() >> 11), -53); };
    const double target = draw_by_error(uniform()).magnitude;
    const double scale = target / products_.nearest(products_.largest() * (0.3 + 0.4 * uniform()));
    const double inverse = 1 / scale;
    error_ = 0;
    for (Fit& fit : fits_) {
      const double error =
          std::abs(fit.magnitude - scale * products_.nearest(fit.magnitude * inverse));
      if (error < fit.error) {
        fit.error = error;
        fit.scale = scales_.size();
      }
      error_ += fit.importance * fit.error;
    }
    scales_.push_back(scale);
  }

  void finish(std::vector<ScaleGroup>& groups) {
    for (std::size_t at = 0; at < classes_.size(); ++at) {
      const Fit& fit = fits_[at];
      if (fit.error == fit.magnitude) continue;
      WeightClass& one = *classes_[at];
      const double scale = scales_[fit.scale];
      const int product = products_.nearest(fit.magnitude * (1 / scale));
      const int a = products_.factor_a(product);
      const int b = product / a * (one.residual < 0 ? -1 : 1);
      one.terms.push_back(
          {groups.size() + fit.scale, static_cast<std::int16_t>(a), static_cast<std::int16_t>(b)});
      one.residual = std::fma(-scale, a * b, one.residual);
    }
    for (const double scale : scales_) groups.push_back({scale, {}});
  }

 private:
  struct Fit {
    double magnitude;
    double importance;
    double error;
    std::size_t scale;
  };

  [[nodiscard]] const Fit& draw_by_error(double share) const {
    double rest = share * error_;
    for (const Fit& fit : fits_) {
      rest -= fit.importance * fit.error;
      if (rest < 0) return fit;
    }
    return *std::ranges::max_element(fits_, {}, &Fit::error);
  }

  std::vector<WeightClass*> classes_;
  const Products& products_;
  std::vector<Fit> fits_;
  std::vector<double> scales_;
  double error_ = 0;
};

class Planner {
 public:
  Planner(std::span<const double> weights, const PlannerGoal& goal)
      : goal_(goal), products_(goal.largest_a, goal.largest_b) {
    std::unordered_map<std::uint64_t, Index> places;
    class_of_.reserve(weights.size());
    for (const double weight : weights) {
      const auto [place, is_new] = places.try_emplace(std::bit_cast<std::uint64_t>(weight),
                                                      static_cast<Index>(classes_.size()));
      if (is_new) classes_.push_back({weight, weight, 0, {}});
      ++classes_[place->second].size;
      class_of_.push_back(place->second);
      if (weight > 0) allowed_error_ += goal.mean_error;
    }
  }

  WeightPlan plan() && {
    give_large_classes_their_own_scale();
    while (improve_worst()) {
    }
    plan_.residuals.reserve(class_of_.size());
    for (Index variant = 0; variant < class_of_.size(); ++variant) {
      const WeightClass& one = classes_[class_of_[variant]];
      plan_.residuals.push_back(one.residual);
      for (const WeightClass::Term& term : one.terms) {
        plan_.groups[term.group].factors.push_back({variant, term.a, term.b});
      }
    }
    std::erase_if(plan_.groups, [](const ScaleGroup& group) { return group.factors.empty(); });
    return std::move(plan_);
  }

 private:
  void give_large_classes_their_own_scale() {
    for (WeightClass& one : classes_) {
      if (one.weight == 0 || (one.size < goal_.good_panel && classes_.size() > kFewestScales)) {
        continue;
      }
      one.terms.push_back({plan_.groups.size(), 1, 1});
      one.residual = 0;
      plan_.groups.push_back({one.weight, {}});
    }
  }

  // Gives another term to as few variants as will do. False if none needs one.
  bool improve_worst() {
    // The pointers are into one array, so ties are broken in the same way on every machine.
    std::vector<std::pair<double, WeightClass*>> inexact;
    for (WeightClass& one : classes_) {
      if (one.residual != 0) inexact.emplace_back(one.relative_error(), &one);
    }
    std::ranges::sort(inexact);

    // The best are left alone until they have used up nearly all of the error that is allowed.
    double kept_error = 0;
    std::vector<WeightClass*> worst;
    double worst_error = 0;
    std::size_t term_count = 0;
    for (const auto& [relative_error, one] : inexact) {
      if (worst.empty() && kept_error + one->total_error() <= 0.98 * allowed_error_) {
        kept_error += one->total_error();
      } else {
        worst.push_back(one);
        worst_error += one->total_error();
        term_count += one->size;
      }
    }
    const double room = allowed_error_ - kept_error;
    if (worst_error <= room) return false;

    const std::size_t most_scales = std::max(
        kFewestScales, std::min(term_count / goal_.good_panel, goal_.effort / worst.size()));
    Round round(std::move(worst), products_);
    for (std::size_t scales = 0; scales < most_scales && round.error() > room; ++scales) {
      round.add_scale(random_);
    }
    round.finish(plan_.groups);
    return true;
  }

  static constexpr std::size_t kFewestScales = 8;

  PlannerGoal goal_;
  Products products_;
  std::vector<WeightClass> classes_;
  Indices class_of_;
  double allowed_error_ = 0;
  std::mt19937_64 random_;
  WeightPlan plan_;
};

}  // namespace

WeightPlan plan_weights(std::span<const double> weights, const PlannerGoal& goal) {
  return Planner(weights, goal).plan();
}

}  // namespace bedgram
