#include "engine/pipeline.hpp"

#include <algorithm>
#include <utility>

namespace bedgram {

void Pipeline::add(const Area& area, std::span<const Range> programs, OnProgress on_progress,
                   Then then) {
  if (blocks_.has(Blocks::kSecond)) {
    set_ = set_ == Blocks::kFirst ? Blocks::kSecond : Blocks::kFirst;
  } else {
    flush();
  }
  const Planes planes = blocks_.planes(area, set_);
  submit(planes, programs, std::move(on_progress));
  flush();
  collect();
  add_further_programs(planes, programs);
  add([planes, action = std::move(then)] { action(planes); });
}

void Pipeline::flush() {
  for (const std::function<void()>& action : std::exchange(waiting_, {})) action();
}

void Pipeline::fill_now(const Planes& planes, std::span<const Range> programs) {
  collect();
  submit(planes, programs, [this](double) { team_.repeat_progress(); });
  collect();
  add_further_programs(planes, programs);
}

// A sum with no program is zero.
void Pipeline::submit(const Planes& planes, std::span<const Range> programs,
                      OnProgress on_progress) {
  std::vector<Request> requests;
  for (std::size_t sum = 0; sum < programs.size(); ++sum) {
    const Block& block = planes[sum];
    if (block.values == nullptr) continue;
    if (programs[sum].size() > 0) {
      requests.push_back({programs[sum].begin, block});
      continue;
    }
    team_.for_each(block.area.rows.size(), [&](std::size_t row, std::size_t) {
      std::fill_n(block.values + row * block.stride, block.area.columns.size(), 0.0);
    });
  }
  backend_.submit(std::move(requests));
  on_progress_ = std::move(on_progress);
}

void Pipeline::collect() {
  if (!on_progress_) return;
  backend_.collect(std::exchange(on_progress_, nullptr));
  stopwatch_.lap("wait for the sums");
}

void Pipeline::add_further_programs(const Planes& planes, std::span<const Range> programs) {
  for (std::size_t sum = 0; sum < programs.size(); ++sum) {
    for (std::size_t number = programs[sum].begin + 1; number < programs[sum].end; ++number) {
      const Planes further = blocks_.planes(planes[kMain].area, Blocks::kFurtherProgram);
      fill_now(further, std::array{Range{number, number + 1}});
      for_each_entry({planes[sum]}, further, team_,
                     [](double& total, double more) { total += more; });
    }
  }
}

}  // namespace bedgram
