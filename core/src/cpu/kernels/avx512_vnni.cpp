#include "cpu/kernels/tiles.hpp"

namespace bedgram::cpu {
namespace {

struct Vnni {
  using Vector = VectorOf<std::uint32_t, 64>::Type;

  // GCC 12 copies registers around the intrinsic.
  [[gnu::always_inline]] static Vector add_dot(Vector sums, Vector row, Vector column) {
    asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(row), "v"(column));
    return sums;
  }
};

}  // namespace

extern const DenseKernel kVnniProducts = Tiles<DotProducts<Vnni, 3>>::kernel(
    "int8 products", {.tallest = 4096, .depth = 1024, .longest_stretch = 1024}, {0.008, 16, 8, 32});

}  // namespace bedgram::cpu
