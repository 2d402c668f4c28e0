#include "support/backends.hpp"
#include "support/fixtures.hpp"

namespace bedgram::test {
namespace {

class Conformance : public testing::TestWithParam<std::tuple<BackendCase, ConformanceCase>> {};

TEST_P(Conformance, Holds) {
  const auto& [backend, conformance] = GetParam();
  EXPECT_NO_THROW(conformance.run(backend));
}

INSTANTIATE_TEST_SUITE_P(Each, Conformance,
                         testing::Combine(testing::ValuesIn(all_backends()),
                                          testing::ValuesIn(conformance_cases())),
                         [](const auto& test) {
                           return std::get<0>(test.param).name + "_" + std::get<1>(test.param).name;
                         });

using AcrossKernels = WithFiles;

TEST_F(AcrossKernels, AllGiveTheSameBitsInAnyMemory) {
  Random random(3);
  Genotypes genotypes = random_genotypes(197, 1100, 0.01, 0.04, random);
  for (const auto& calls : random_genotypes(197, 99, 0.01, 0.5, random)) genotypes.push_back(calls);
  write(genotypes);
  for (const Precision precision : {Precision::single, Precision::full}) {
    const Result usual = grm({.precision = precision});
    // Too little for one block of all the samples.
    const Context cramped{.threads = 1, .memory = 1600000};
    for (const BackendCase& backend : cpu_backends()) {
      const Result result = grm({.precision = precision}, cramped, backend.choice());
      EXPECT_TRUE(result.values == usual.values && result.counts == usual.counts) << backend.name;
      EXPECT_GT(result.blocks, usual.blocks);
    }
  }
}

}  // namespace
}  // namespace bedgram::test
