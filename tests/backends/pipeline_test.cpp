#include "support/fixtures.hpp"
#include "support/wrapped_backend.hpp"

namespace bedgram::test {
namespace {

// Small blocks, and a record of when it has requests.
class WatchedBackend final : public WrappedBackend {
 public:
  WatchedBackend(Team& team, bool& is_busy) : WrappedBackend(team), is_busy_(is_busy) {}

  std::size_t accept(const Work& work) override {
    return std::min<std::size_t>(WrappedBackend::accept(work), 128);
  }

  void submit(Order order) override {
    EXPECT_FALSE(std::exchange(is_busy_, true));
    WrappedBackend::submit(std::move(order));
  }

  Outcome collect(const std::function<void(double)>& on_progress) override {
    WrappedBackend::collect(on_progress);
    is_busy_ = false;
    return {};
  }

  void abandon() override {
    WrappedBackend::abandon();
    is_busy_ = false;
  }

 private:
  bool& is_busy_;
};

class Pipelines : public WithFiles, public GrmSink {
 protected:
  Pipelines() {
    Random random(17);
    WithFiles::write(random_genotypes(300, 500, 0.05, 0.02, random), {"1", "2", "3"});
  }

  void write(const GrmBlock& /*block*/, const ParallelFor& /*parallel_for*/) override {
    overlapped.push_back(is_busy);
    if (overlapped.size() == failing_write) throw std::range_error("The disk is full.");
  }

  void run(const GrmOptions& options, std::size_t threads) {
    const Fileset fileset({prefix});
    compute_grm(all_of(fileset), options, {.threads = threads}, *this, {.backends = &watched});
  }

  bool is_busy = false;
  BackendChoice watched{
      {[this](Team& team) { return std::make_unique<WatchedBackend>(team, is_busy); }}};
  std::vector<bool> overlapped;  // for each block that was written
  std::size_t failing_write = 0;
};

TEST_F(Pipelines, EveryBlockButTheLastIsWrittenWhileTheNextIsSummed) {
  run({}, 4);
  EXPECT_THAT(std::exchange(overlapped, {}),
              testing::ElementsAre(true, true, true, true, true, false));
  run({.loco = true}, 4);
  EXPECT_EQ(std::ranges::count(std::exchange(overlapped, {}), true), 3 * 6 - 1);
  run({}, 2);
  EXPECT_THAT(overlapped, testing::Each(false));
}

TEST_F(Pipelines, AFailedWriteStopsTheSums) {
  failing_write = 2;
  EXPECT_THROW(run({}, 4), std::range_error);
  EXPECT_FALSE(is_busy);
}

// The lowest cutoff leaves so many pairs that blocks are summed again, between two others.
TEST_F(Pipelines, OverlappingChangesNoBit) {
  const Fileset fileset({prefix});
  for (const GrmOptions& options : std::initializer_list<GrmOptions>{
           {}, {.loco = true}, {.cutoff = 0.01}, {.method = "king", .cutoff = 0.01}}) {
    const std::vector<Result> plain = grms_of(all_of(fileset), options, {.threads = 1});
    const std::vector<Result> overlapping =
        grms_of(all_of(fileset), options, {.threads = 4}, watched);
    EXPECT_TRUE(std::ranges::equal(plain, overlapping, {}, &Result::values, &Result::values));
  }
}

}  // namespace
}  // namespace bedgram::test
