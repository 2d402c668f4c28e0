#include "meter.hpp"

#include <dlfcn.h>

#include <ctime>
#include <map>
#include <regex>

#include "support/jobs.hpp"

namespace bedgram::test {
namespace {

// Without what the test double spends in the place of a card.
double host_core_seconds() {
  const char* named = std::getenv("BEDGRAM_CUDA_MODULE");
  void* const entry =
      named != nullptr ? dlsym(dlopen(named, RTLD_NOW), "cuda_double_emulated_seconds") : nullptr;
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC -
         (entry != nullptr ? reinterpret_cast<double (*)()>(entry)() : 0);
}

double seconds_between(Instant begin, Instant end) {
  return std::chrono::duration<double>(end - begin).count();
}

}  // namespace

Meter::Meter(const GpuSettings& settings) : settings_(settings) {
  settings_.log = &log_;
  log_.tracer = [this](std::string_view where, std::string_view stage, Instant begin, Instant end) {
    spans_.push_back({std::string(where), std::string(stage), begin, end});
  };
}

void Meter::measure(const std::function<void()>& work) {
  log_.bytes_up = log_.bytes_down = 0;
  start_ = Instant::clock::now();
  const double before = host_core_seconds();
  seconds_ = seconds_of(work);
  core_seconds_ = host_core_seconds() - before;
}

void Meter::measure_grm(const std::string& prefix, const GrmOptions& options, GrmSink& sink) {
  measure([&] {
    const Fileset fileset({prefix});
    const BackendChoice backends{{gpu_backend(settings_)}};
    const Report report = compute_grm(all_of(fileset), options, {}, sink,
                                      {.backends = &backends, .tracer = log_.tracer});
    const Range samples{0, fileset.samples().size()};
    work_ = Area{samples, samples}.lower_entries() * static_cast<double>(report.variants_used);
    std::printf("%s\n", report.device.description.c_str());
  });
}

double Meter::seconds_in(const std::string& stage) const {
  double seconds = 0;
  for (const Span& span : spans_) {
    if (span.where != "host" && span.stage == stage)
      seconds += seconds_between(span.begin, span.end);
  }
  return seconds;
}

void Meter::save(const std::string& what, const Figures& more) const {
  Figures figures{{"seconds", seconds_},
                  {"host core-seconds", core_seconds_},
                  {"bytes up", log_.bytes_up},
                  {"bytes down", log_.bytes_down}};
  std::map<std::string, double> stages;
  std::map<std::string, std::size_t> tracks;
  const std::string name = std::regex_replace(what, std::regex("\\W+"), "-");
  std::ofstream trace;
  if (!spans_.empty()) trace = saved_file("trace-" + name + ".json", std::ios::out);
  trace << std::fixed << "[";
  double computing = 0;
  for (const auto& [where, stage, begin, end] : spans_) {
    const double seconds = seconds_between(begin, end);
    stages[std::string(where).append(": ").append(stage)] += seconds;
    if (where != "host" && stage != "idle" && stage != "wait for uploads") computing += seconds;
    trace << (tracks.empty() ? "\n" : ",\n") << R"({"ph": "X", "pid": 0, "tid": )"
          << tracks.emplace(where, tracks.size()).first->second << R"(, "cat": ")" << where
          << R"(", "name": ")" << stage << R"(", "ts": )" << 1e6 * seconds_between(start_, begin)
          << R"(, "dur": )" << 1e6 * seconds << "}";
  }
  trace << "\n]\n";
  if (work_ > 0) {
    const double of_cards = seconds_ * static_cast<double>(tracks.size() - 1);
    figures.insert(figures.end(),
                   {{"terms a variant", terms()},
                    {"verified products", log_.verified_products},
                    {"int8 GEMM's share of the wall time", seconds_in("int8 GEMM") / of_cards},
                    {"idle share of the wall time", 1 - computing / of_cards}});
  }
  figures.insert(figures.end(), more.begin(), more.end());
  figures.insert(figures.end(), stages.begin(), stages.end());
  record(what, figures);
}

}  // namespace bedgram::test
