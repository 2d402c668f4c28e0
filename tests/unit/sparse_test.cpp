#include <cmath>
#include <set>

#include "bedgram/related.hpp"
#include "support/fixtures.hpp"

namespace bedgram::test {
namespace {

class Sparse : public WithFiles {
 protected:
  Calls with_relatives(std::size_t samples, std::size_t variants, double missing_rate) {
    return test::with_relatives(random_genotypes(samples, variants, 0.02, missing_rate, random), 60,
                                random);
  }

  // Returns whether every block was screened.
  bool expect_pairs_of_dense(GrmOptions options, double cutoff, const Context& context = {}) {
    options.cutoff = cutoff;
    const Report report = require_pairs_of_dense(options, context);
    return report.timing.host.of(Stage::survivors) > 0 &&
           report.timing.host.of(Stage::make_entries) == 0;
  }

  Random random{41};
};

TEST_F(Sparse, HasExactlyTheDenseEntriesThatReachTheCutoff) {
  for (const double rate : {0.0, 0.03}) {
    write(with_relatives(300, 3000, rate));
    for (const char* method : {"standardized", "vanraden", "dominance", "king", "ibs"}) {
      const bool is_screened =
          expect_pairs_of_dense({.method = method}, method == std::string("ibs") ? 0.9 : 0.15);
      EXPECT_EQ(is_screened, method != std::string("ibs")) << method;
    }
    EXPECT_TRUE(expect_pairs_of_dense({.precision = Precision::single}, 0.15,
                                      {.threads = 1, .memory = 2500000}));
    EXPECT_FALSE(expect_pairs_of_dense({}, 0.02));
    EXPECT_FALSE(expect_pairs_of_dense({}, -0.01));
  }
}

TEST_F(Sparse, KeepsAnEntryThatEqualsTheCutoff) {
  write(with_relatives(200, 2000, 0.01));
  std::vector<double> values = grm().values;
  std::ranges::sort(values, std::greater{});
  for (const std::size_t rank : {230, 260, 290})
    EXPECT_TRUE(expect_pairs_of_dense({}, values[rank]));
}

TEST_F(Sparse, LosesNoPairOfPoorlyCalledSamples) {
  Calls genotypes = with_relatives(1200, 1500, 0.01);
  for (std::size_t at = 0; at < genotypes.size(); ++at) {
    genotypes[at][3] = kNa;
    if (at % 500 != 0) genotypes[at][400] = kNa;
    if (at % 10 != 0) genotypes[at][401] = kNa;
  }
  write(genotypes);
  EXPECT_TRUE(expect_pairs_of_dense({}, 0.3));
  expect_pairs_of_dense({.method = "king"}, 0.2);
}

TEST_F(Sparse, WarnsEarlyIfItWillNotBe) {
  Indices repeated;
  for (Index at = 0; at < 2000; ++at) repeated.push_back(at % 4);
  write(only_samples(kT, repeated));
  const Fileset fileset({prefix});
  PairSink sink(0.05, 1 << 30);
  std::size_t entries_at_warning = 0;
  Texts warnings;
  const auto on_warning = [&](const Finding& warning) {
    entries_at_warning = sink.entries.size();
    warnings.push_back(warning.text);
  };
  compute_grm(all_of(fileset), {.cutoff = 0.05},
              {.threads = 1, .memory = 3000000, .on_warning = on_warning}, sink);
  EXPECT_EQ(sink.entries.size(), 751000);
  EXPECT_THAT(warnings, testing::ElementsAre(mentions({"will not be sparse"})));
  EXPECT_LT(entries_at_warning, sink.entries.size() / 4);

  PairSink small(0.05, 1000);
  EXPECT_THAT(
      refusal(Fault::memory, [&] { compute_grm(all_of(fileset), {.cutoff = 0.05}, {}, small); }),
      mentions({"Raise the cutoff"}));
}

TEST_F(Sparse, RelatedPairsHaveTheirCountsAndDegrees) {
  const Calls genotypes = with_relatives(150, 1500, 0.02);
  write(genotypes);
  const Fileset fileset({prefix});
  const Relatives found = find_relatives(all_of(fileset), {}, {});
  const oracle::Grm king = oracle::grm(genotypes, "king", true);
  EXPECT_EQ(2 * found.pairs.size() + 150,
            std::ranges::count_if(king.values, [](auto one) { return one >= 0.0442; }));
  std::set<int> degrees;
  for (const RelatedPair& pair : found.pairs) {
    const auto count = [&](int one, int other) {
      return std::ranges::count_if(genotypes, [&](const auto& calls) {
        return calls[pair.later] == one && calls[pair.earlier] == other;
      });
    };
    EXPECT_NEAR(pair.kinship, king.values[pair.later * 150 + pair.earlier], 1e-15);
    EXPECT_EQ(pair.shared, king.counts[pair.later * 150 + pair.earlier]);
    EXPECT_EQ(pair.both_heterozygous, count(1, 1));
    EXPECT_EQ(pair.opposite_homozygotes, count(0, 2) + count(2, 0));
    EXPECT_EQ(pair.degree(), std::max(0, static_cast<int>(-std::log2(pair.kinship) - 0.5)));
    EXPECT_FALSE(found.unrelated[pair.later] && found.unrelated[pair.earlier]);
    degrees.insert(pair.degree().value_or(-1));
  }
  EXPECT_THAT(degrees, testing::ElementsAre(0, 1, 2, 3));
}

TEST_F(Sparse, CountsAreWholeAcrossPiecesOfPairsAndVariants) {
  const Calls genotypes = with_relatives(260, 4200, 0.02);
  write(genotypes);
  const Fileset fileset({prefix});
  const Relatives found = find_relatives(all_of(fileset), {.cutoff = -1}, {.threads = 3});
  ASSERT_EQ(found.pairs.size(), 260 * 259 / 2);
  for (std::size_t at = 0; at < found.pairs.size(); at += 101) {
    const RelatedPair& pair = found.pairs[at];
    EXPECT_EQ(pair.both_heterozygous, std::ranges::count_if(genotypes, [&](const auto& calls) {
                return calls[pair.later] == 1 && calls[pair.earlier] == 1;
              }));
  }
}

}  // namespace
}  // namespace bedgram::test
