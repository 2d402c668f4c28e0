// A cuBLAS or a card that goes wrong.
#include <regex>

#include "gpu/fixture.hpp"

namespace bedgram::test {
namespace {

TEST_F(Gpu, Float64TakesOverIfInt8IsRefusedOrWrong) {
  for (const auto& [fault, why] : {std::pair(Int8::refused, "refused int8"),
                                   std::pair(Int8::wrong, "got an int8 product wrong")}) {
    cuda = {.int8 = fault};
    const Result result = on(Device::cuda);
    EXPECT_TRUE(is_right(result));
    EXPECT_THAT(result.summary(), mentions({"float64, because cuBLAS", why}));
    EXPECT_GT(cuda.syrk_products, 0);
    EXPECT_LE(cuda.int8_products, 2 * cuda.cards.size());  // those of the start-up test
  }
}

// The self-check looks at two entries of a tile, and would nearly always miss this one.
TEST_F(Gpu, OneWrongEntryInAnyShapeOfProductStopsTheJob) {
  use(150, 300, 0);
  settings.largest_tile = 128;
  settings.most_devices = 1;
  const GrmOptions options{.method = "vanraden"};
  std::ignore = grm(options, {}, cards());
  std::set<cuda_double::GemmShape> shapes = cuda.shapes;
  std::erase_if(shapes, [](const cuda_double::GemmShape& shape) { return shape.k == 2048; });
  EXPECT_EQ(shapes.size(), 6);
  EXPECT_EQ(log.verified_products, 6);
  for (const cuda_double::GemmShape& shape : shapes) {
    cuda.wrong_shape = shape;
    EXPECT_THAT(refusal(Fault::self_check, [&] { std::ignore = grm(options, {}, cards()); }),
                mentions({"cuBLAS got an int8 product wrong", "Test double 0"}));
  }
}

// The probe that fails must be one off the diagonal, where the exact sums of the samples cannot
// help.
TEST_F(Gpu, TheSelfCheckStopsACardThatGoesWrongLater) {
  use(128, 100, 0);
  settings.most_devices = 1;
  const auto failure = [&] {
    // Two products try the card out, and the next is that of the first tile.
    cuda = {.wrong_product = 4};
    return refusal(Fault::self_check,
                   [&] { std::ignore = grm({.method = "vanraden"}, {}, cards()); });
  };
  const std::string message = failure();
  std::smatch samples;
  ASSERT_TRUE(std::regex_search(message, samples, std::regex("samples (\\d+) and (\\d+)")))
      << message;
  EXPECT_NE((std::stoi(samples[1]) - 1) / 64, (std::stoi(samples[2]) - 1) / 64);
  EXPECT_THAT(message, mentions({"self-check failed", "Test double 0"}));
  settings.verifies_all = true;
  EXPECT_THAT(failure(), mentions({"cuBLAS got an int8 product wrong"}));
}

TEST_F(Gpu, AnErrorInAnyCallIsNeverAWrongResult) {
  use(70, 8, 0.01);
  cuda.cards.resize(1);
  std::ignore = on(Device::cuda);
  const std::size_t calls = cuda.calls;
  std::size_t failures = 0;
  for (std::size_t failing = 1; failing <= calls; failing += failing < 70 ? 1 : 7) {
    cuda.calls = 0;
    cuda.failing_call = failing;
    try {
      EXPECT_TRUE(is_right(on(Device::cuda))) << failing;
    } catch (const Error& error) {
      EXPECT_EQ(error.fault(), Fault::device) << error.what();
      ++failures;
    }
    ASSERT_EQ(cuda.live_objects, 0) << failing;
  }
  EXPECT_GT(failures, 70);
}

}  // namespace
}  // namespace bedgram::test
