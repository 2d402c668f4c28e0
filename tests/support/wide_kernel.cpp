// The AVX-512 kernel's source without its instructions, so that any processor tests it.
#include "cpu/kernels/make_kernel.hpp"

namespace bedgram::cpu {

extern const Kernel kWideKernel = make_kernel<64>("wide", "64-byte vectors");

}  // namespace bedgram::cpu
