#include <cmath>

#include "cpu/backend.hpp"
#include "plan/weights.hpp"
#include "support/fixtures.hpp"

namespace bedgram::test {
namespace {

constexpr TermLimits kFewScales{.largest_a = 127,
                                .largest_b = 127,
                                .good_product = 6000,
                                .good_group = 10000,
                                .spares_terms = true};

// Of variants with these frequencies, standardized.
std::vector<Weight> weights_of(std::size_t count, double rarest, double quantum) {
  Random random(13);
  std::vector<Weight> weights(count);
  for (Weight& weight : weights) {
    const double maf = std::uniform_real_distribution(rarest, 0.5)(random);
    weight = {1 / (2 * maf * (1 - maf)) / quantum, maf, {0b00'01'00'10}};
  }
  return weights;
}

struct Planned {
  RoundedWeights rounded;
  double terms = 0;  // for each weight
  double bias = 0;   // in standard errors
};

// Rebuilds the weights from the terms, and checks the gaps that the error bound rests on.
Planned check(const std::vector<Weight>& weights, const TermLimits& limits, double gap,
              std::size_t threads = 2) {
  Team team({.threads = threads});
  Planned planned{RoundedWeights(weights.size())};
  std::vector<std::int64_t> rebuilt(weights.size());
  for (const TermGroup& group : plan_weights(
           {0, weights.size()}, [&](Index at) { return weights[at]; }, {limits, gap, 0x1p45, 1e9},
           planned.rounded, team)) {
    EXPECT_GT(group.scale, 0);
    EXPECT_TRUE(std::ranges::is_sorted(group.terms, {}, &Term::variant));
    for (const Term& term : group.terms) {
      EXPECT_TRUE(term.a >= 1 && term.a <= limits.largest_a && term.b >= 1 &&
                  term.b <= limits.largest_b);
      rebuilt[term.variant] += group.scale * term.a * term.b;
      planned.terms += fraction(1, weights.size());
    }
  }
  double importance = 0;
  double weighted_squares = 0;
  double squares = 0;
  for (std::size_t at = 0; at < weights.size(); ++at) {
    const double quanta = planned.rounded.quanta[at];
    const double own_gap = planned.rounded.gap(at);
    EXPECT_EQ(rebuilt[at], planned.rounded.is_factored[at] ? quanta : 0);
    EXPECT_LE(std::abs(quanta - weights[at].quanta), own_gap > 0 ? own_gap : 0.5);
    importance += importance_of(weights[at].minor_allele);
    weighted_squares += importance_of(weights[at].minor_allele) * own_gap * own_gap;
    if (own_gap > 0) planned.bias += quanta - weights[at].quanta;
    squares += 1.0 * own_gap * own_gap;
  }
  EXPECT_LE(std::sqrt(weighted_squares / importance), gap * 1.000001);
  planned.bias /= std::sqrt(squares / 6);
  return planned;
}

TEST(Planner, MeetsAnyGoalWithinTheLimits) {
  for (const std::size_t count : {1, 13, 300, 3000}) {
    for (const double rarest : {0.499, 0.05, 1e-5}) {
      for (const double quantum : {0.1, 1e-6, 1e-10}) {
        for (const TermLimits& limits :
             {kFewScales, cpu::kArithmetic.terms, cpu::kArithmetic.screen_terms.value()}) {
          check(weights_of(count, rarest, limits.largest_a > 1 ? quantum : 0.05), limits,
                count % 2 == 0 ? 0.3 : 4.3);
        }
      }
    }
  }
}

// The gaps are those that 50,000 variants allow in single and in double precision.
TEST(Planner, NeedsOneTermInSinglePrecisionAndTwoInDouble) {
  EXPECT_NEAR(check(weights_of(50000, 0.05, 5e-6), cpu::kArithmetic.terms, 6e-5 / 5e-6).terms, 1,
              0.05);
  EXPECT_NEAR(check(weights_of(50000, 0.05, 2e-12), cpu::kArithmetic.terms, 5e-9 / 2e-12).terms, 2,
              0.05);
}

// Equal weights have one bracket, so rounding to the nearer end would move them all one way.
TEST(Planner, DrawsLeaveNoBias) {
  std::vector<Weight> weights;
  for (const Weight& weight : weights_of(40, 0.05, 1e-6))
    weights.insert(weights.end(), 1000, weight);
  const Planned planned = check(weights, kFewScales, 2000);
  EXPECT_LT(std::abs(planned.bias), 4);
  EXPECT_NEAR(planned.terms, 1, 0.5);
}

// The gap is the one that 500,000 such variants allow in single precision.
TEST(Planner, NeedsFewTermsWithFewScales) {
  EXPECT_LT(check(weights_of(500000, 0.01, 5e-6), kFewScales, 1.7e-4 / 5e-6).terms, 1.2);
}

TEST(Planner, ThreadsChangeNoWeight) {
  const std::vector<Weight> weights = weights_of(5000, 0.01, 1e-9);
  EXPECT_TRUE(check(weights, cpu::kArithmetic.terms, 5, 1).rounded.quanta ==
              check(weights, cpu::kArithmetic.terms, 5, 7).rounded.quanta);
}

TEST(Planner, EqualWeightsTakeOneTermAndZerosNone) {
  std::vector<Weight> weights(1000, {700000, 0.001, {}});
  weights.resize(2000, {0, 0, {}});
  EXPECT_NEAR(check(weights, cpu::kArithmetic.terms, 0).terms, 0.5, 1e-9);
}

}  // namespace
}  // namespace bedgram::test
