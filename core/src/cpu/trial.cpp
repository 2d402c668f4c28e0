#include "cpu/trial.hpp"

#include <algorithm>
#include <cmath>

#include "cpu/look_ups.hpp"
#include "util/stopwatch.hpp"

namespace bedgram::cpu {
namespace {

constexpr double kCyclesPerSecond = 2.8e9;

// Of the sums alone, as a corner has too much staging for its size. The first try also pays for
// page faults.
double cycles_of(Workshop& workshop, const std::function<void()>& work) {
  double seconds = HUGE_VAL;
  for (int attempt = 0; attempt < 2; ++attempt) {
    workshop.staging_seconds = 0;
    const Stopwatch stopwatch;
    work();
    seconds = std::min(seconds, stopwatch.seconds() - workshop.staging_seconds);
  }
  return seconds * kCyclesPerSecond;
}

// Neighbours in a few places. Their sums may overflow, and are thrown away.
Run sample_run(const Program& program, std::size_t places) {
  constexpr std::size_t kNeighbours = 128;
  std::vector<const Batch*> factored;
  for (const Batch& batch : program.batches) {
    if (batch.is_factored) factored.push_back(&batch);
  }
  places = std::min(places, factored.size());
  Run run{{}, {lanes_for(*factored.front()), true}, [&program](const Run& own, std::size_t place) {
            return program.table_of(own.variants[place]);
          }};
  for (std::size_t place = 0; place < places; ++place) {
    const Batch& batch = *factored[(2 * place + 1) * factored.size() / (2 * places)];
    const std::span own =
        std::span(batch.variants).first(std::min(kNeighbours, batch.variants.size()));
    run.variants.insert(run.variants.end(), own.begin(), own.end());
    run.totals.lanes = std::max(run.totals.lanes, lanes_for(batch));
  }
  return run;
}

double slowness_of(const DenseKernel& kernel, std::span<const Index> variants, const Target& target,
                   Workshop& workshop) {
  constexpr std::size_t kTerms = 512;
  constexpr Levels kDosages{0b00'01'00'10};
  std::vector<Term> terms;
  for (std::size_t at = 0; at < kTerms; ++at) {
    terms.push_back({variants[at % variants.size()], 1, 1, kDosages, kDosages});
  }
  const ScaledTerms group{1, terms};
  const DensePass pass = make_passes(kernel, {&group, 1}, Workshop::kLongestPass).front();
  return cycles_of(workshop, [&] { add_pass(pass, target, workshop); }) /
         Costs(workshop.kernel, target).without_staging().dense(kernel, TermSizes(terms), 1);
}

}  // namespace

Slowness Trial::measure(const Program& program, const Target& target, double cycles,
                        const Kernel& kernel) {
  constexpr std::size_t kRows = 2048;
  constexpr std::size_t kColumns = 192;
  const std::size_t places = cycles > 1e10 ? 4 : cycles > 2e8 ? 1 : 0;
  if (places == 0 || program.groups.empty()) return of_processor_.value_or(Slowness{});

  const std::size_t rows = std::min(kRows, target.height());
  const std::size_t columns = std::min(kColumns, target.width());
  // All rows add to the same sums, which so stay in the cache.
  std::array<std::int64_t, kColumns> sums{};
  const Target corner{target.rows.only_samples({0, rows}),
                      target.columns.only_samples({0, columns}), false, sums.data(), 0};
  Workshop workshop(kernel, Crew());
  const Run run = sample_run(program, places);

  if (!of_processor_) {
    Slowness slowness;
    for (std::size_t at = 0; at < kMostDenseKernels && kernel.dense[at] != nullptr; ++at) {
      slowness.dense[at] = slowness_of(*kernel.dense[at], run.variants, corner, workshop);
    }
    slowness.look_ups = slowness.missing_calls();
    of_processor_ = slowness;
  }
  const Costs costs = Costs(kernel, corner).without_staging();
  double foreseen = costs.adding_totals();
  for (const Index variant : run.variants) {
    foreseen += costs.look_ups(run.totals.lanes).of(program.rates_of(variant));
  }
  // The lists and totals of a whole stripe do not stay in the cache as those of the corner do.
  if (target.height() > kRows) foreseen /= 1.25;
  return {cycles_of(workshop, [&] { add_run(run, corner, workshop); }) / foreseen,
          of_processor_->dense};
}

}  // namespace bedgram::cpu
