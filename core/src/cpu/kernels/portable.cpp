#include "cpu/kernels/make_kernel.hpp"

namespace bedgram::cpu {

extern const Kernel kPortableKernel = make_kernel<16>("portable", "portable C++");

}  // namespace bedgram::cpu
