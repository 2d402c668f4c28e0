#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "bedgram/context.hpp"

namespace bedgram::cli {

// Thrown into a job when a signal asks the program to end, so that its temporary files go.
struct Interrupted {
  int signal;
};

// While it lives, a job shows a bar on a terminal or lines in a log, and stops cleanly on Ctrl-C or
// a scheduler's signal.
class Progress {
 public:
  explicit Progress(bool quiet);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  // The context, reporting to this object.
  [[nodiscard]] Context attach(Context context);

  void clear();

  [[nodiscard]] double seconds() const;

  [[nodiscard]] const std::vector<std::string>& warnings_shown() const { return warnings_shown_; }

 private:
  void update(double done);

  bool quiet_;
  bool on_terminal_;
  bool drawn_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double planning_seconds_ = 0;  // before the share began to grow
  double logged_seconds_ = 0;
  double logged_share_ = 0;
  std::vector<std::string> warnings_shown_;
};

}  // namespace bedgram::cli
