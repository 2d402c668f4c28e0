#include "progress.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cmath>
#include <csignal>
#include <iostream>

#include "bedgram/text.hpp"

namespace bedgram::cli {
namespace {

constexpr std::array kStopSignals{SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU};

std::atomic<int> pending_signal = 0;

// A job that cannot stop by itself, as inside LAPACK, dies after so many seconds.
constexpr unsigned kGraceSeconds = 5;

void die_of_pending_signal(int /*alarm*/) {
  std::signal(pending_signal, SIG_DFL);
  std::raise(pending_signal);
}

void remember_signal(int signal) {
  if (pending_signal.exchange(signal) != 0) return;
  std::signal(SIGALRM, die_of_pending_signal);
  alarm(kGraceSeconds);
}

// A signal that the caller ignores, as nohup does, stays ignored.
void handle_stop_signals(void (*handler)(int)) {
  for (const int signal : kStopSignals) {
    if (std::signal(signal, handler) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

}  // namespace

Progress::Progress(bool quiet) : quiet_(quiet), on_terminal_(isatty(STDERR_FILENO) != 0) {
  handle_stop_signals(remember_signal);
}

Progress::~Progress() {
  clear();
  handle_stop_signals(SIG_DFL);
  if (pending_signal != 0) alarm(0);
}

Context Progress::attach(Context context) {
  context.on_progress = [this](double done) { update(done); };
  context.on_warning = [this](const std::string& warning) {
    clear();
    std::cerr << "Warning: " + warning + "\n" << std::flush;
    warnings_shown_.push_back(warning);
  };
  return context;
}

void Progress::clear() {
  if (drawn_) std::cerr << "\r\033[K" << std::flush;
  drawn_ = false;
}

double Progress::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Progress::update(double done) {
  if (pending_signal != 0) {
    alarm(0);
    throw Interrupted{pending_signal};
  }
  const double elapsed = seconds();
  if (done == 0) planning_seconds_ = elapsed;
  if (quiet_ || elapsed < 0.5) return;
  const std::string percent = std::to_string(static_cast<int>(100 * done)) + "%";
  const std::string left =
      done > 0
          ? ", " + duration_text(std::ceil((elapsed - planning_seconds_) * (1 - done) / done)) +
                " left"
          : "";

  if (on_terminal_) {
    constexpr std::size_t kWidth = 30;
    std::string bar(static_cast<std::size_t>(done * kWidth), '#');
    bar.resize(kWidth, '.');
    std::cerr << "\r[" + bar + "] " + percent + left + "\033[K" << std::flush;
    drawn_ = true;
    return;
  }
  // About twenty lines for a job, and one at least every ten minutes.
  const double silent = elapsed - logged_seconds_;
  if (silent < (done >= logged_share_ + 0.05 ? 1 : logged_seconds_ == 0 ? 30 : 600)) return;
  std::cerr << percent + " done after " + duration_text(std::round(elapsed)) + left + "\n"
            << std::flush;
  logged_seconds_ = elapsed;
  logged_share_ = done;
}

}  // namespace bedgram::cli
