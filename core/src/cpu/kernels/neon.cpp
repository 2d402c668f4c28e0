#include "cpu/kernels/make_kernel.hpp"

namespace bedgram::cpu {

extern const Kernel kNeonKernel = make_kernel<16>("neon", "NEON");

}  // namespace bedgram::cpu
