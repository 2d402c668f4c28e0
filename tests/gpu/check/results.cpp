// Whether the card's numbers are right.
#include <iostream>

#include "backends/conformance.hpp"
#include "bedgram/text.hpp"
#include "parts.hpp"
#include "record.hpp"
#include "support/jobs.hpp"

namespace bedgram::test {

void check_conformance() {
  std::size_t failures = 0;
  for (const BackendCase& backend : gpu_backends("gpu")) {
    for (const ConformanceCase& conformance : conformance_cases()) {
      try {
        conformance.run(backend);
      } catch (const std::exception& error) {
        std::cout << backend.name << " " << conformance.name << " FAILED: " << error.what() << "\n";
        ++failures;
      }
    }
    std::cout << backend.name << ": " << counted(conformance_cases().size(), "case") << " ran.\n";
  }
  require(failures == 0, counted(failures, "case") + " failed.");
}

// Every kernel, on few enough genotypes for compute-sanitizer, against the CPU.
void check_small_cases() {
  Random random(1);
  const Scratch scratch;
  for (const auto& [samples, variants, missing_rate] :
       {std::tuple(131, 301, 0.005), {65, 129, 0.2}, {3, 17, 0.0}, {191, 5, 0.05}}) {
    scratch.write(random_genotypes(samples, variants, 0.1, missing_rate, random));
    const Result on_cpu = scratch.grm({}, {.device = Device::cpu});
    const oracle::Grm expected{on_cpu.side, {on_cpu.values.begin(), on_cpu.values.end()}, {}};
    for (const BackendCase& backend : gpu_backends("gpu")) {
      const Result result = scratch.grm({}, {}, backend.choice());
      const double difference = largest_error(result.values, expected);
      std::cout << backend.name << " differs from the CPU by " << difference << "\n";
      require(difference <= 2e-10 && result.counts == on_cpu.counts, result.summary());
    }
  }
  for (const ConformanceCase& conformance : conformance_cases()) {
    if (conformance.name == "ProductsWithDenseColumns" || conformance.name.starts_with("Sparse"))
      conformance.run(gpu_backends("gpu").front());
  }
}

}  // namespace bedgram::test
