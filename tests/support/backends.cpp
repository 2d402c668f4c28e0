#include "support/backends.hpp"

#include "cpu/backend.hpp"
#include "cpu/dispatch.hpp"

namespace bedgram::cpu {
extern const Kernel kWideKernel;
}  // namespace bedgram::cpu

namespace bedgram::test {

std::vector<KernelCase> all_kernels() {
  std::vector<KernelCase> cases;
  for (const cpu::Kernel* kernel : cpu::usable_kernels()) cases.push_back({kernel->name, kernel});
  cases.push_back({"wide", &cpu::kWideKernel});
  return cases;
}

std::vector<BackendCase> cpu_backends() {
  std::vector<BackendCase> cases;
  for (const KernelCase& one : all_kernels()) {
    cases.push_back(
        {one.name,
         [kernel = one.kernel](Team& team, Stopwatch& stopwatch) {
           return cpu::make_backend(*kernel, team, stopwatch);
         },
         [kernel = one.kernel](const View& view, std::span<const CodeValues> values, Team& team) {
           return cpu::make_multiplier(*kernel, view, values, team);
         }});
  }
  return cases;
}

std::vector<BackendCase> all_backends() {
  std::vector<BackendCase> cases = cpu_backends();
#ifdef BEDGRAM_CUDA_DOUBLE
  for (const BackendCase& one : gpu_backends("gpu_double")) cases.push_back(one);
#endif
  return cases;
}

}  // namespace bedgram::test
