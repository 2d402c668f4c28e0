#include "plan/weights.hpp"

#include <cmath>

#include "support/fixtures.hpp"

namespace bedgram::test {
namespace {

PlannerGoal goal_of(double mean_error) { return {mean_error, 63, 127, 256, 10000000}; }

std::vector<double> random_weights(std::size_t count, double spread) {
  Random random(13);
  std::vector<double> weights(count);
  for (double& weight : weights) {
    weight = 2 * std::pow(spread, std::uniform_real_distribution()(random));
  }
  return weights;
}

// Rebuilds the weights from the terms, and returns the number of terms for each weight.
double check(const std::vector<double>& weights, const PlannerGoal& goal) {
  const WeightPlan plan = plan_weights(weights, goal);
  std::vector<long double> rebuilt(weights.size());
  double terms = 0;
  for (const ScaleGroup& group : plan.groups) {
    for (const Factors& factors : group.factors) {
      EXPECT_TRUE(factors.a >= 1 && factors.a <= goal.largest_a);
      EXPECT_LE(std::abs(factors.b), goal.largest_b);
      rebuilt[factors.variant] += static_cast<long double>(group.scale) * factors.a * factors.b;
      ++terms;
    }
  }
  long double total_error = 0;
  for (std::size_t at = 0; at < weights.size(); ++at) {
    EXPECT_LE(std::abs(weights[at] - rebuilt[at] - plan.residuals[at]), 1e-16 * weights[at]);
    if (weights[at] > 0) total_error += std::abs(weights[at] - rebuilt[at]) / weights[at];
  }
  const auto count = static_cast<double>(weights.size());
  EXPECT_LE(total_error / count, goal.mean_error);
  return terms / count;
}

TEST(Planner, MeetsAnyGoalWithinTheLimits) {
  for (const std::size_t count : {1, 9, 300, 5000}) {
    for (const double spread : {1.001, 25.0, 1e6}) {
      for (const double error : {1e-3, 1e-6, 1e-10, 1e-14}) {
        check(random_weights(count, spread), goal_of(error));
        check(random_weights(count, spread), {error, 63, 127, 20000, 0});
      }
    }
  }
}

TEST(Planner, NeedsFewTermsForTypicalWeights) {
  const std::vector<double> weights = random_weights(50000, 25);
  EXPECT_LT(check(weights, goal_of(8e-7)), 1.45);
  EXPECT_LT(check(weights, goal_of(7e-11)), 2.1);
}

TEST(Planner, EqualWeightsAreExactWithOneTermAndZerosHaveNone) {
  std::vector<double> weights(1000, 0.7);
  weights.resize(2000, 0);
  EXPECT_EQ(check(weights, goal_of(0)), 0.5);
  EXPECT_EQ(check(std::vector<double>(5, 0), goal_of(0)), 0);
}

}  // namespace
}  // namespace bedgram::test
