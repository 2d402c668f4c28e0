// Sparse jobs, which the card sifts.
#include "gpu/fixture.hpp"

namespace bedgram::test {
namespace {

TEST_F(Gpu, AScreenTakesOneTermAndBringsBackItsSurvivorsAlone) {
  cuda.cards = {{.memory = 100 << 20}, {.memory = 100 << 20}};
  settings = {.log = &log};
  constexpr std::size_t kSamples = 5000;
  Calls genotypes =
      with_relatives(random_genotypes(kSamples, 700, 0.1, 0.005, random), 100, random);
  write(genotypes);
  const Fileset fileset({prefix});
  const BackendChoice backends = cards();
  for (const GrmOptions& options :
       {GrmOptions{.cutoff = 0.3}, {.method = "king", .cutoff = 0.15}}) {
    PairSink sink(options.cutoff.value(), 1 << 30);
    PairSink on_cpu(options.cutoff.value(), 1 << 30);
    const Genotypes all = all_of(fileset);
    GrmJob job(all, options, {}, {.backends = &backends});
    log.bytes_down = log.int8_multiply_adds = 0;
    job.run(sink, {0, kSamples});
    compute_grm(all, options, {.device = Device::cpu}, on_cpu);
    EXPECT_GT(sink.entries.size(), kSamples + 50);
    EXPECT_TRUE(std::ranges::equal(sink.entries, on_cpu.entries, {}, &SparseEntry::place,
                                   &SparseEntry::place));
    constexpr std::size_t kEntries = kSamples * (kSamples + 1) / 2;
    EXPECT_EQ(log.int8_multiply_adds, kEntries * 700);
    EXPECT_LT(log.bytes_down, kEntries * sizeof(float) / 100);
    EXPECT_EQ(log.dense_tiles, 0);
  }
}

// A screen that fills them must stay within its bound, which the self-check tests for each
// survivor.
TEST_F(Gpu, AScreenLosesNoPairThatEqualsItsCutoff) {
  for (const double rate : {0.005, 0.08}) {
    Calls genotypes = random_genotypes(130, 3000, 0.01, rate, random);
    write(with_relatives(genotypes, 30, random));
    for (const char* method : {"standardized", "vanraden", "king"}) {
      GrmOptions options{.method = method, .precision = Precision::single};
      std::vector<double> values = grm(options, {}, cards()).values;
      std::ranges::sort(values, std::greater{});
      options.cutoff = values[130 + 2 * 15];
      log.dense_tiles = 0;
      require_pairs_of_dense(options, {}, cards());
      EXPECT_EQ(log.dense_tiles, 6) << method << " " << rate;  // of the dense job
    }
  }
}

// Heavy weights must not coarsen the fills of the common variants.
TEST_F(Gpu, RareVariantsAndMissingCallsLeaveAScreenSharp) {
  settings = {.most_devices = 1, .log = &log};
  for (const double rarest : {0.05, 0.002}) {
    Calls genotypes = random_genotypes(400, 12000, rarest, 0.04, random);
    std::ranges::fill(genotypes[7], 0);
    genotypes[7][0] = 1;
    write(genotypes);
    log.survivors = 0;
    std::ignore = grm({.cutoff = 0.07}, {}, cards());
    EXPECT_EQ(log.dense_tiles, 0);
    EXPECT_LT(log.survivors, 400 + 20);
  }
}

TEST_F(Gpu, AHopelessScreenIsSeldomTried) {
  write(random_genotypes(640, 1000, 0.05, 0, random));
  settings.most_devices = 1;
  const GrmOptions options{.method = "vanraden", .cutoff = 0.01};
  const Report report = require_pairs_of_dense(options, {}, cards());
  EXPECT_EQ(log.dense_tiles, 2 * 55);
  EXPECT_LT(fraction(log.int8_multiply_adds, 640 * 641 / 2 * report.variants_used), 2.25);
}

}  // namespace
}  // namespace bedgram::test
