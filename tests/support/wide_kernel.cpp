// The AVX-512 kernels' source without their instructions, so that any processor tests it.
#include <bit>

#include "cpu/kernels/make_kernel.hpp"
#include "cpu/kernels/tiles.hpp"

namespace bedgram::cpu {
namespace {

// As Intel's manual defines vpdpbusd and vpopcntd.
struct PlainOps {
  using Vector = VectorOf<std::uint32_t, 64>::Type;

  [[gnu::noinline]] static Vector add_dot(Vector sums, Vector row, Vector column) {
    using Signed = VectorOf<std::int32_t, 64>::Type;
    for (int shift = 0; shift < 32; shift += 8) {
      sums += (row >> shift & 255) * Vector(Signed(column << (24 - shift)) >> 24);
    }
    return sums;
  }

  [[gnu::noinline]] static Vector count_bits(Vector bits) {
    for (int lane = 0; lane < 16; ++lane) bits[lane] = std::popcount(bits[lane]);
    return bits;
  }
};

// Short passes and stripes, so that small cohorts reach their ends.
constexpr DenseBlocking kShort{.tallest = 256, .depth = 64, .longest_stretch = 32};
constexpr DenseCosts kCosts{0.01, 16, 8, 32};
constexpr DenseKernel kWords = WordTables<64>::kernel("16-bit tables", kShort, kCosts);
constexpr DenseKernel kBytes = ByteTables<64>::kernel("8-bit tables", kShort, kCosts);
constexpr DenseKernel kDots =
    Tiles<DotProducts<PlainOps, 3>>::kernel("int8 products", kShort, kCosts);
constexpr DenseKernel kBits = Tiles<BitCounts<PlainOps, 2>>::kernel("bit counts", kShort, kCosts);

constexpr Kernel make_wide() {
  Kernel kernel =
      make_kernel<64>("wide", "64-byte vectors", {4096, 65536, 24, 2048, 3}, kWords, kBytes);
  kernel.dense[2] = &kDots;
  kernel.dense[3] = &kBits;
  return kernel;
}

}  // namespace

extern const Kernel kWideKernel = make_wide();

}  // namespace bedgram::cpu
