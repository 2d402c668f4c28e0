#pragma once

#include <functional>
#include <string>

#include "bedgram/gpu_module.hpp"
#include "bedgram/grm.hpp"
#include "record.hpp"

namespace bedgram::test {

class NoSink final : public GrmSink {
  void write(const GrmBlock& /*block*/, const ParallelFor& /*parallel_for*/) override {}
};

// Times and counts one piece of work on the cards.
class Meter {
 public:
  explicit Meter(const GpuSettings& settings);

  // With the meter's log.
  [[nodiscard]] const GpuSettings& settings() const { return settings_; }

  [[nodiscard]] const GpuLog& log() const { return log_; }

  void measure(const std::function<void()>& work);

  // From the mapped file to the sink.
  void measure_grm(const std::string& prefix, const GrmOptions& options, GrmSink& sink);

  [[nodiscard]] double seconds() const { return seconds_; }

  // Of the cards.
  [[nodiscard]] double seconds_in(const std::string& stage) const;

  // For each pair and variant of the GRM.
  [[nodiscard]] double terms() const {
    return static_cast<double>(log_.int8_multiply_adds) / work_;
  }

  // Records all figures, and these too, and saves a trace in the format of Chrome and Perfetto.
  void save(const std::string& what, const Figures& more = {}) const;

 private:
  struct Span {
    std::string where;
    std::string stage;
    Instant begin;
    Instant end;
  };

  GpuSettings settings_;
  GpuLog log_;
  Instant start_;
  std::vector<Span> spans_;
  double seconds_ = 0;
  double core_seconds_ = 0;
  double work_ = 0;
};

}  // namespace bedgram::test
