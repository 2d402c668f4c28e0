// For tests of the CUDA back end on the test double. The conformance suite runs on it too.
#pragma once

#include <unistd.h>

#include "support/fixtures.hpp"
#include "support/gpu_double.hpp"

namespace bedgram::test {

using cuda_double::Eager;
using cuda_double::Int8;

class Gpu : public WithFiles {
 protected:
  Gpu() { use(150, 400, 0.01); }

  void use(std::size_t samples, std::size_t variants, double missing_rate) {
    const Calls genotypes = random_genotypes(samples, variants, 0.05, missing_rate, random);
    write(genotypes);
    exact = oracle::grm(genotypes, "standardized", true);
  }

  [[nodiscard]] Result on(Device device, const Context& context = {}) const {
    const Fileset fileset({prefix});
    const Genotypes selection = all_of(fileset);
    return grm_of(selection, {}, context, choose_backend(device, 1, 1, 16, settings));
  }

  [[nodiscard]] bool is_right(const Result& result) const {
    return largest_error(result.values, exact) <= 1e-10 && result.counts == exact.counts;
  }

  // An explicit GPU fails with the cause, and the automatic choice gives it and uses the CPU.
  void expect_no_gpu(const Texts& cause) const {
    EXPECT_THAT(refusal(Fault::device, [&] { std::ignore = on(Device::cuda); }), mentions(cause));
    const Result result = on(Device::automatic);
    EXPECT_TRUE(is_right(result));
    EXPECT_THAT(result.summary(), mentions({"Ran on CPU", "No GPU was used."}));
    EXPECT_THAT(result.report.summary.back().text, mentions(cause));
  }

  [[nodiscard]] BackendChoice cards() const { return {{gpu_backend(settings)}}; }

  void cancel_a_job() const {
    struct Slow final : GrmSink {
      // So that a report of progress is due.
      void write(const GrmBlock& /*block*/, const ParallelFor& /*parallel_for*/) override {
        usleep(60000);
      }
    } sink;

    const auto stop_once_it_multiplies = [&, before = log.int8_multiply_adds.load()](double) {
      if (log.int8_multiply_adds > before) throw std::logic_error("stop");
    };
    const Fileset fileset({prefix});
    const BackendChoice backends = cards();
    EXPECT_THROW(compute_grm(all_of(fileset), {}, {.on_progress = stop_once_it_multiplies}, sink,
                             {.backends = &backends}),
                 std::logic_error);
  }

  // Only the first sample misses a call, at the second of three variants.
  std::vector<double> sums_of(const Program& program) {
    write(kTWithMissingCall);
    const Fileset fileset({prefix});
    const Indices samples = all_indices(fileset.samples().size());
    const Indices variants = all_indices(3);
    Team team({});
    const std::unique_ptr<Backend> backend =
        gpu_backend({.most_devices = 1, .sparse_rate = 1})(team);
    backend->load(backend->accept({{&fileset, samples, variants}, {&program, 1}}));
    std::vector<double> values(64 * 64);
    backend->submit({{{0, {{{0, samples.size()}, {0, samples.size()}}, values.data(), 64}}}});
    backend->collect([](double) {});
    return values;
  }

  cuda_double::Control& cuda = use_cuda_double();
  GpuLog log;
  GpuSettings settings{
      .smallest_job = 0, .largest_tile = 64, .depth = 128, .staging_bytes = 2048, .log = &log};
  Random random{37};
  oracle::Grm exact;
};

}  // namespace bedgram::test
