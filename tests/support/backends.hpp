#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "backends/conformance.hpp"
#include "cpu/schedule.hpp"

namespace bedgram::test {

struct KernelCase {
  std::string name;
  const cpu::Kernel* kernel;
};

// How GoogleTest shows a parameter.
template <typename Case>
auto operator<<(std::ostream& out, const Case& one) -> decltype(out << one.name) {
  return out << one.name;
}

// Those that this processor runs, and the AVX-512 kernel's source without its instructions.
std::vector<KernelCase> all_kernels();

// All that this way can take goes to it.
cpu::Bias only(std::size_t way);

// Each variant and each group goes a way of its own.
cpu::Bias at_random(unsigned seed);

BackendMaker on_cpu(const cpu::Kernel& kernel, const cpu::Bias& bias = {});

// One for each kernel, with a random split.
std::vector<BackendCase> cpu_backends();

// Those, and the GPU back end on the test double if that is built.
std::vector<BackendCase> all_backends();

}  // namespace bedgram::test
