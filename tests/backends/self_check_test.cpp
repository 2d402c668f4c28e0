#include <cmath>

#include "cpu/backend.hpp"
#include "cpu/dispatch.hpp"
#include "products/checked_multiplier.hpp"
#include "support/fixtures.hpp"
#include "support/wrapped_backend.hpp"

namespace bedgram::test {
namespace {

using Damage = std::function<void(const Block&, std::size_t offset)>;

// The real back end, with some entries of its result damaged.
class FaultyBackend final : public WrappedBackend {
 public:
  FaultyBackend(Team& team, Area area, Damage damage, std::size_t damaged)
      : WrappedBackend(team), area_(area), damage_(std::move(damage)), damaged_(damaged) {}

  [[nodiscard]] DeviceUse describe() const override { return {Device::cpu, "a faulty device"}; }

  void submit(Order order) override {
    requests_ = order.requests;
    WrappedBackend::submit(std::move(order));
  }

  Outcome collect(const std::function<void(double)>& on_progress) override {
    WrappedBackend::collect(on_progress);
    for (const auto& [program, block] : requests_) {
      for (std::size_t row = area_.rows.begin; program == damaged_ && row < area_.rows.end; ++row) {
        for (std::size_t column = area_.columns.begin; column < area_.columns.end; ++column) {
          damage_(block, block.offset(row, column));
        }
      }
    }
    return {};
  }

 private:
  std::vector<Request> requests_;
  Area area_;
  Damage damage_;
  std::size_t damaged_;  // which program
};

class SelfCheck : public WithFiles {
 protected:
  SelfCheck() {
    Random random(11);
    write(random_genotypes(600, 100, 0.1, 0.02, random));
  }

  std::string verdict(Area area, const Damage& damage, std::size_t program = 0,
                      const GrmOptions& options = {}) {
    return refusal(Fault::self_check, [&] {
      std::ignore = grm(options, {}, {{[&](Team& team) {
                          return std::make_unique<FaultyBackend>(team, area, damage, program);
                        }}});
    });
  }
};

void nudge(const Block& block, std::size_t offset) { block.values[offset] += 1e-5; }

TEST_F(SelfCheck, CatchesASlightErrorInAnyOneTile) {
  for (const Area& tile : lower_tiles({{0, 600}, {0, 600}}, 256)) {
    EXPECT_THAT(verdict(tile, nudge), mentions({"self-check failed", "a faulty device"}));
  }
}

TEST_F(SelfCheck, CatchesOneWrongEntryOnTheDiagonal) {
  EXPECT_THAT(verdict({{417, 418}, {417, 418}}, nudge), mentions({"samples 418 and 418"}));
}

TEST_F(SelfCheck, CatchesNanAndWrongCounts) {
  const Area tile{{256, 512}, {0, 256}};
  EXPECT_THAT(verdict(tile, [](const Block& block, std::size_t at) { block.values[at] = NAN; }, 0,
                      {.missing = MissingRule::mean}),
              mentions({"self-check failed"}));
  EXPECT_THAT(verdict(
                  tile, [](const Block& block, std::size_t at) { ++block.values[at]; }, 1),
              mentions({"self-check failed"}));
}

TEST_F(SelfCheck, CatchesAScreenThatWouldLosePairs) {
  const auto lower = [](const Block& block, std::size_t at) { block.values[at] -= 30; };
  EXPECT_THAT(verdict({{256, 512}, {0, 256}}, lower, 2, {.cutoff = 0.5}),
              mentions({"screening sum"}));
}

TEST_F(SelfCheck, CatchesAWrongProduct) {
  const Fileset fileset({prefix});
  const Genotypes selection = all_of(fileset);
  Team team({});
  const std::vector<CodeValues> others(100, {2, 0, 1, 1e-6});
  const auto faulty = [&](const View& view, std::span<const CodeValues>, Team&) {
    return cpu::make_multiplier(cpu::chosen_kernel(), view, others, team);
  };
  CheckedMultiplier multiplier(selection.view(), std::vector<CodeValues>(100, {2, 0, 1, 0}),
                               {faulty}, team);
  const std::vector<double> ones(600, 1);
  std::vector<double> result(600);
  const auto quiet = [](double) {};
  refusal(Fault::self_check, [&] {
    multiplier.times({ones.data(), 1, 0}, {result.data(), 1, 0}, quiet);
  });
  refusal(Fault::self_check, [&] {
    multiplier.transposed_times({ones.data(), 1, 0}, {0, 100}, {result.data(), 1, 0}, quiet);
  });
}

}  // namespace
}  // namespace bedgram::test
