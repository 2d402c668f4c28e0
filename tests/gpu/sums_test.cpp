// The card's arithmetic, at its limits.
#include "gpu/fixture.hpp"
#include "stats/survey.hpp"

namespace bedgram::test {
namespace {

TEST_F(Gpu, ItsSurveysHaveTheBitsOfTheHosts) {
  use(203, 1301, 0.1);
  const Fileset fileset({prefix});
  const Genotypes genotypes = all_of(fileset);
  Team team({});
  const std::unique_ptr<Backend> backend = gpu_backend(settings)(team);
  Surveyor& surveyor = *backend->surveyor();
  surveyor.hold(genotypes.view());
  Indices some = all_indices(1301);
  std::ranges::shuffle(some, random);
  some.resize(1111);
  const View view{&fileset, genotypes.samples(), some};
  ASSERT_TRUE(surveyor.has(view));
  EXPECT_FALSE(surveyor.has(view.only_samples({0, 200})));

  EXPECT_TRUE(std::ranges::equal(surveyor.count_by_variant(view), count_by_variant(view, Context{}),
                                 {}, &Counts::by_code, &Counts::by_code));
  const auto table_of = [](std::size_t variant) {
    Random own(variant);
    SumTable table;
    for (Sums& sums : table)
      std::ranges::generate(sums, [&] { return std::normal_distribution()(own); });
    return table;
  };
  const SampleSums found = surveyor.sum_by_sample(view, 512, table_of);
  const SampleSums expected = Survey(team).sum_by_sample(view, 512, table_of);
  EXPECT_EQ(found.totals, expected.totals);
  EXPECT_EQ(found.largest, expected.largest);
}

// It has several slices on the diagonal, and several lists for each variant.
TEST_F(Gpu, ALargeTile) {
  settings = {.most_devices = 1};
  cuda.cards[0].memory = 700 << 20;
  use(4200, 4, 0.1);
  const Result result = on(Device::cuda);
  EXPECT_TRUE(is_right(result));
  EXPECT_THAT(result.summary(), mentions({"tiles of 4,224"}));
}

// Every term is as large as it can be, and there are more of them than an int32 can sum.
TEST_F(Gpu, TheLongestStretchDoesNotOverflow) {
  constexpr std::size_t kTerms = 140000;
  constexpr Levels kTwos{0b10'10'00'10};
  EXPECT_EQ(sums_of({.groups = {{1, std::vector<Term>(kTerms, {0, 63, 63, kTwos, kTwos})}}})[64],
            126.0 * 126 * kTerms);
}

// A step's worth of the lowest digits, times the highest levels.
TEST_F(Gpu, TheLongestListDoesNotOverflow) {
  constexpr std::int64_t kWeight = -128 * (1 + 256 + 65536);
  cuda.cards[0].memory = 100 << 20;
  Program program{.chunks = std::vector<Chunk>(256, {Indices(512, 1), 0, 0, true, true})};
  program.rates_of = [](Index) { return Rates{0, 0.5}; };
  program.table_of = [&](Index) {
    WholeTable table{};
    for (const unsigned code : {kTwoCopies, kNoCopy}) table[code][kMissing] = 3 * kWeight;
    table[kOneCopy][kMissing] = kWeight;
    return table;
  };
  EXPECT_EQ(sums_of(program)[64 * 3], 3.0 * kWeight * 256 * 512);
}

TEST_F(Gpu, MissingCallsTakeNoTermsUnlessTheyAreMany) {
  const auto terms = [&](double rate, const char* method) {
    use(64, 3000, rate);
    log.int8_multiply_adds = 0;
    const Report report = grm({.method = method}, {}, cards()).report;
    return fraction(log.int8_multiply_adds, 64 * 65 / 2 * report.variants_used);
  };
  EXPECT_EQ(terms(0.01, "vanraden"), 1);
  EXPECT_EQ(terms(0.01, "king"), 1);
  EXPECT_NEAR(terms(0.2, "king"), 6, 0.1);
}

// Odd and even samples share a fiftieth of the variants, and there all have two rare alleles.
TEST_F(Gpu, EntriesFarAboveTheDiagonalAreNotRoundedToFloats) {
  Calls genotypes = random_genotypes(40, 400, 0.2, 0, random);
  oracle::Given given{std::vector(400, 0.3)};
  for (std::size_t at = 0; at < 400; ++at) {
    for (std::size_t sample = 0; sample < 40; ++sample) {
      if (at >= 8 && at % 2 == sample % 2) genotypes[at][sample] = kNa;
      if (at < 8) genotypes[at][sample] = 2;
    }
    if (at < 8) given.frequencies[at] = 0.001 + 1e-4 * static_cast<double>(at);
  }
  require_oracle_agrees(genotypes, "standardized", MissingRule::pairwise, gpu_backend(settings),
                        given);
}

}  // namespace
}  // namespace bedgram::test
