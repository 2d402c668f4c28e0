#pragma once

#include "cpu/kernels/pair_sums.hpp"
#include "cpu/kernels/thin_products.hpp"

namespace bedgram::cpu {
namespace {

template <std::size_t Width, std::size_t VectorBytes>
constexpr ThinKernels kThinKernels{ThinProducts<Width, VectorBytes>::gather,
                                   ThinProducts<Width, VectorBytes>::scatter};

// All the inner loops, on vectors of this size.
template <std::size_t VectorBytes>
constexpr Kernel make_kernel(const char* name, const char* instructions) {
  return {
      name,
      instructions,
      {PairSums<std::uint16_t, VectorBytes, true>::run, PairSums<std::uint16_t, VectorBytes>::run,
       PairSums<std::uint32_t, VectorBytes>::run, PairSums<std::uint64_t, VectorBytes>::run},
      make_plane,
      {kThinKernels<1, VectorBytes>, kThinKernels<2, VectorBytes>, kThinKernels<4, VectorBytes>,
       kThinKernels<8, VectorBytes>}};
}

}  // namespace
}  // namespace bedgram::cpu
