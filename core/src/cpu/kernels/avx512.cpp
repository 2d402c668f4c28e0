#include "cpu/kernels/make_kernel.hpp"

namespace bedgram::cpu {

extern const Kernel kAvx512Kernel = make_kernel<64>("avx512", "AVX-512");

}  // namespace bedgram::cpu
