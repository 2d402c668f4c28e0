#include "cpu/dispatch.hpp"

#include <cstdlib>
#include <string>
#include <string_view>

#include "bedgram/error.hpp"
#include "bedgram/text.hpp"

namespace bedgram::cpu {

extern const Kernel kAvx512Kernel, kAvx2Kernel, kNeonKernel, kPortableKernel;

std::vector<const Kernel*> usable_kernels() {
  std::vector<const Kernel*> kernels;
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl")) {
    kernels.push_back(&kAvx512Kernel);
  }
  if (__builtin_cpu_supports("avx2")) kernels.push_back(&kAvx2Kernel);
#elif defined(__aarch64__)
  kernels.push_back(&kNeonKernel);
#endif
  kernels.push_back(&kPortableKernel);
  return kernels;
}

const Kernel& chosen_kernel() {
  const std::vector<const Kernel*> kernels = usable_kernels();
  const char* wanted = std::getenv("BEDGRAM_KERNEL");
  if (wanted == nullptr || *wanted == '\0') return *kernels.front();

  std::vector<std::string> names;
  for (const Kernel* kernel : kernels) {
    if (std::string_view(wanted) == kernel->name) return *kernel;
    names.emplace_back(kernel->name);
  }
  throw Error(Fault::device, "BEDGRAM_KERNEL is " + in_quotes(wanted) +
                                 ", but this processor runs only: " + first_few(names) + ".");
}

}  // namespace bedgram::cpu
