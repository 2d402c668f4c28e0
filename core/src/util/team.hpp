#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "bedgram/context.hpp"
#include "bedgram/range.hpp"

namespace bedgram {

// The threads of one call, the caller among them. None outlives the call, so a later fork is safe.
class Team {
 public:
  using Task = std::function<void(std::size_t item, std::size_t worker)>;

  explicit Team(const Context& context);
  ~Team();
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;

  [[nodiscard]] std::size_t size() const { return helpers_.size() + 1; }

  // Runs items 0 to count - 1, in any order. After an exception no new item starts, and the first
  // exception is rethrown. Keep items short: the caller reports progress between them.
  void for_each(std::size_t count, const Task& task);

  // for_each(), for code that knows no Team. It must not outlive this one.
  [[nodiscard]] ParallelFor parallel_for();

  // Only on the calling thread. It may throw, to stop the job.
  void report_progress(double done);

  // The time that for_each() has had several items to share out.
  [[nodiscard]] double parallel_seconds() const { return parallel_time_.count(); }

 private:
  void serve(std::size_t worker);
  void work(std::size_t worker);
  void dismiss();

  std::function<void(double)> on_progress_;
  double done_ = 0;
  std::chrono::steady_clock::time_point next_report_;
  std::chrono::duration<double> parallel_time_{};

  std::mutex mutex_;
  std::condition_variable started_;
  std::condition_variable finished_;
  const Task* task_ = nullptr;
  std::size_t count_ = 0;
  std::atomic<std::size_t> next_item_ = 0;
  std::size_t openings_ = 0;  // helpers that may still join the current loop
  std::size_t working_ = 0;
  bool dismissed_ = false;
  std::exception_ptr failure_;
  std::vector<std::thread> helpers_;
};

}  // namespace bedgram
