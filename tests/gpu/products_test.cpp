// Products with dense columns.
#include "bedgram/products.hpp"
#include "gpu/fixture.hpp"
#include "products/checked_multiplier.hpp"
#include "products/session.hpp"

namespace bedgram::test {
namespace {

TEST_F(Gpu, MultipliesIfThatIsFasterAndInAnyMemory) {
  write(random_genotypes(600, 4000, 0.05, 0.01, random));
  const Fileset fileset({prefix});
  const Genotypes selection = all_of(fileset);
  Team team({});
  const std::vector<double> ones(4000 * 40, 1);
  std::vector<double> result(600 * 40);
  const auto multiply = [&](Device device, std::size_t columns) {
    const bool gains = product_gains_from_gpu(selection.view(), columns, {}, settings);
    CheckedMultiplier multiplier(selection.view(), std::vector<CodeValues>(4000, {2, 0, 1, 0}),
                                 choose_multiplier(device, gains, 16, settings), team);
    multiplier.times({ones.data(), columns, 4000}, {result.data(), columns, 600}, [](double) {});
    return multiplier.describe().description + multiplier.describe().why_no_gpu;
  };
  EXPECT_THAT(multiply(Device::automatic, 1), mentions({"CPU", "too small"}));
  EXPECT_THAT(multiply(Device::automatic, 40), mentions({"1 GPU", "float64", "kept"}));
  cuda.cards = {{.memory = 1500000}};
  EXPECT_THAT(multiply(Device::cuda, 40), mentions({"streamed"}));
  EXPECT_THAT(multiply(Device::automatic, 40), mentions({"CPU", "do not fit"}));
  cuda.cards = {{.capability = 75, .multiprocessors = 40, .float64_slower = 32}};
  EXPECT_THAT(multiply(Device::automatic, 40), mentions({"CPU", "slower"}));
}

TEST_F(Gpu, ASecondProductUploadsOnlyItsOperand) {
  const Fileset fileset({prefix});
  Genotypes genotypes = all_of(fileset);
  genotypes.scaling = Scaling{std::vector(400, 0.5), std::vector(400, 1.0)};
  const GrmOperator z(genotypes);
  const std::vector<double> operand(400 * 4, 1);
  std::vector<double> result(400 * 4);
  const auto bytes_for = [&](bool transposed, std::size_t columns) {
    const std::size_t rows = transposed ? 150 : 400;
    cuda.bytes_uploaded = 0;
    multiply({&z, 0, transposed}, {Columns<const double>{operand.data(), columns, rows}, rows},
             {result.data(), columns, 400}, {.device = Device::cuda});
    return cuda.bytes_uploaded;
  };
  EXPECT_GT(bytes_for(false, 1), 400 * 150 / 4);
  EXPECT_EQ(bytes_for(false, 1), 400 * sizeof(double));
  EXPECT_EQ(bytes_for(true, 4), 4 * 150 * sizeof(double));
}

TEST_F(Gpu, ManySmallProductsTogetherMoveToTheCard) {
  const Fileset fileset({prefix});
  const GrmOperator z(all_of(fileset));
  const auto device_for = [&](std::size_t columns) {
    Device kind{};
    z.with_session({.threads = 1}, columns, [&](GrmOperator::Session& session) {
      kind = session.multiplier.describe().kind;
    });
    return kind;
  };
  // 150 x 400 genotypes and a million columns are a second and a half for one thread.
  EXPECT_EQ(device_for(1000000), Device::cpu);
  EXPECT_EQ(device_for(1000000), Device::cuda);
  cuda.bytes_uploaded = 0;
  EXPECT_EQ(device_for(1), Device::cuda);
  EXPECT_EQ(cuda.bytes_uploaded, 0);
}

}  // namespace
}  // namespace bedgram::test
