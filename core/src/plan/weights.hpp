#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "bedgram/range.hpp"

// Writes each weight as a short sum of scale * a * b, with small integers a and b and few scales.
namespace bedgram {

struct PlannerGoal {
  double mean_error;  // the mean of |residual| / weight to get below
  int largest_a;
  int largest_b;
  std::size_t good_panel;  // terms for each scale, on average
  std::size_t effort;      // roughly how many times a scale may be tried on a weight
};

struct Factors {
  Index variant;
  std::int16_t a;  // positive
  std::int16_t b;
};

struct ScaleGroup {
  double scale;
  std::vector<Factors> factors;  // in the order of the variants
};

struct WeightPlan {
  std::vector<ScaleGroup> groups;
  std::vector<double> residuals;  // each weight, less its terms
};

// Weights are finite and not negative. The same input gives the same plan on every machine.
WeightPlan plan_weights(std::span<const double> weights, const PlannerGoal& goal);

}  // namespace bedgram
