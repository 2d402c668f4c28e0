#include "util/team.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include "bedgram/error.hpp"
#include "bedgram/text.hpp"
#include "util/resources.hpp"

namespace bedgram {

Team::Team(const Context& context) : on_progress_(context.on_progress) {
  const std::size_t threads = usable_threads(context);
  helpers_.reserve(threads);
  try {
    for (std::size_t worker = 1; worker < threads; ++worker) {
      helpers_.emplace_back([this, worker] { serve(worker); });
    }
  } catch (const std::system_error& error) {
    dismiss();
    throw Error(Fault::device, "Cannot start " + counted(threads, "thread") + ": " +
                                   error.code().message() + ". Ask for fewer.");
  }
}

Team::~Team() { dismiss(); }

void Team::dismiss() {
  {
    const std::lock_guard lock(mutex_);
    dismissed_ = true;
  }
  started_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void Team::for_each(std::size_t count, const Task& task) {
  if (count == 0) return;
  const auto start = std::chrono::steady_clock::now();
  {
    const std::lock_guard lock(mutex_);
    task_ = &task;
    count_ = count;
    next_item_ = 0;
    openings_ = std::min(helpers_.size(), count - 1);
  }
  if (count > 1) started_.notify_all();
  work(0);

  std::unique_lock lock(mutex_);
  openings_ = 0;
  finished_.wait(lock, [this] { return working_ == 0; });
  if (count > 1) parallel_time_ += std::chrono::steady_clock::now() - start;
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

ParallelFor Team::parallel_for() {
  return [this](std::size_t count, const std::function<void(std::size_t)>& task) {
    for_each(count, [&](std::size_t item, std::size_t) { task(item); });
  };
}

void Team::serve(std::size_t worker) {
  std::unique_lock lock(mutex_);
  while (true) {
    started_.wait(lock, [this] { return dismissed_ || openings_ > 0; });
    if (dismissed_) return;
    --openings_;
    ++working_;
    lock.unlock();
    work(worker);
    lock.lock();
    if (--working_ == 0) finished_.notify_one();
  }
}

void Team::work(std::size_t worker) {
  try {
    while (true) {
      if (worker == 0) report_progress(done_);
      const std::size_t item = next_item_++;
      if (item >= count_) return;
      (*task_)(item, worker);
    }
  } catch (...) {
    const std::lock_guard lock(mutex_);
    next_item_ = count_;
    if (!failure_) failure_ = std::current_exception();
  }
}

void Team::report_progress(double done) {
  done_ = done;
  const auto now = std::chrono::steady_clock::now();
  if (!on_progress_ || now < next_report_) return;
  next_report_ = now + std::chrono::milliseconds(50);
  on_progress_(done_);
}

}  // namespace bedgram
