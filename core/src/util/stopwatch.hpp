#pragma once

#include <chrono>
#include <string_view>
#include <vector>

#include "bedgram/backend.hpp"

namespace bedgram {

// Splits the wall time of a job among its stages.
class Stopwatch {
 public:
  // Charges the time since the last lap to `stage`.
  void lap(std::string_view stage) {
    const auto now = std::chrono::steady_clock::now();
    add_time(times_, stage, std::chrono::duration<double>(now - last_).count());
    last_ = now;
  }

  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

  [[nodiscard]] const std::vector<StageTime>& times() const { return times_; }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::chrono::steady_clock::time_point last_ = start_;
  std::vector<StageTime> times_;
};

}  // namespace bedgram
