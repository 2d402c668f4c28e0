#include "cpu/kernels/make_kernel.hpp"

namespace bedgram::cpu {

extern const Kernel kAvx2Kernel = make_kernel<32>("avx2", "AVX2");

}  // namespace bedgram::cpu
