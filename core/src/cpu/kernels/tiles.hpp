// Dense kernels that keep a tile of sums in registers: int8 dot products, and population counts.
// One panel of columns stays in L2 while all rows pass it. An instruction set supplies `Ops`.
#pragma once

#include <cstring>

#include "cpu/dense_kernel.hpp"
#include "cpu/kernels/vectors.hpp"
#include "cpu/kernels/wide_sums.hpp"

namespace bedgram::cpu {
namespace {

constexpr std::size_t kTileRows = 8;

// The loops around a tile. `Product` has the operands' layout and the innermost loop. Its operands
// are words, each of which holds kWordQuads quads of one sample.
template <typename Product>
class Tiles {
 public:
  static constexpr DenseKernel kernel(const char* name, DenseBlocking blocking, DenseCosts costs) {
    return {name,
            blocking,
            kVectors * kLanes,
            {Product::kLargestProduct, 0x1p31 - 1, 0x1p32 - 1, kWordQuads},
            {kRowBytes / kTileRows / kWordQuads, kVectors * sizeof(Vector) / kWordQuads, true, 0},
            costs,
            pack_rows,
            multiply};
  }

 private:
  using Vector = typename Product::Vector;
  static constexpr std::size_t kVectors = Product::kVectors;
  static constexpr std::size_t kLanes = sizeof(Vector) / 4;
  static constexpr std::size_t kWordQuads = Product::kWordQuads;
  static constexpr std::size_t kRowWords = Product::kRowWords;
  static constexpr std::size_t kRowBytes = kTileRows * kRowWords * 4;  // of a tile and a word

  [[gnu::always_inline]] static Vector load_word(const std::uint8_t* levels, std::size_t stride) {
    Vector word{};
#pragma GCC unroll 4
    for (std::size_t quad = 0; quad < kWordQuads; ++quad) {
      word |= widen_bytes<std::uint32_t, sizeof(Vector)>(levels + quad * stride) << (8 * quad);
    }
    return word;
  }

  // A tile's words follow each other.
  static void pack_rows(const RowPacking& rows) {
    const std::size_t samples = rows.strips * kStrip;
    const std::size_t tile_bytes = rows.quads / kWordQuads * kRowBytes;
    for (std::size_t strip = 0; strip < rows.strips; ++strip) {
      for (std::size_t quad = 0; quad < kPackedQuads; quad += kWordQuads) {
        Vector words[kRowWords][kStrip / kLanes];
        for (std::size_t at = 0; at < kStrip / kLanes; ++at) {
          const Vector levels =
              load_word(rows.levels + quad * samples + strip * kStrip + at * kLanes, samples);
          for (std::size_t kind = 0; kind < kRowWords; ++kind) {
            words[kind][at] = Product::row_word(levels, kind, rows.a + quad * kQuad);
          }
        }
        std::uint8_t* target = rows.packed + strip * rows.strip_stride +
                               (rows.first_quad + quad) / kWordQuads * kRowBytes;
        for (std::size_t first = 0; first < kStrip; first += kTileRows, target += tile_bytes) {
          for (std::size_t kind = 0; kind < kRowWords; ++kind) {
            std::memcpy(target + kind * kTileRows * 4,
                        reinterpret_cast<const std::uint8_t*>(words[kind]) + first * 4,
                        kTileRows * 4);
          }
        }
      }
    }
  }

  static void pack_columns(const DensePanel& panel, Vector* words) {
    for (std::size_t quad = 0; quad < panel.quads; quad += kWordQuads) {
      for (std::size_t vector = 0; vector < kVectors; ++vector) {
        const std::size_t column = panel.first_column + vector * kLanes;
        const std::size_t offset =
            column / kStrip * panel.column_strip_stride + quad * kStrip + column % kStrip;
        *words++ = column >= panel.end_column
                       ? Vector{}
                       : Product::column_word(load_word(panel.column_levels + offset, kStrip),
                                              panel.b + quad * kQuad);
      }
    }
  }

  static void multiply(const DensePanel& panel) {
    auto* const columns = static_cast<Vector*>(panel.scratch);
    pack_columns(panel, columns);
    const std::size_t tile_bytes = panel.quads / kWordQuads * kRowBytes;
    for (std::size_t row = panel.first_row / kTileRows * kTileRows; row < panel.end_row;
         row += kTileRows) {
      const std::uint8_t* const rows = panel.packed_rows + row / kStrip * panel.row_strip_stride +
                                       row % kStrip / kTileRows * tile_bytes;
      multiply_tile(panel, row, reinterpret_cast<const std::uint32_t*>(rows), columns);
    }
  }

  [[gnu::noinline]] static void multiply_tile(const DensePanel& panel, std::size_t first_row,
                                              const std::uint32_t* rows, const Vector* columns) {
    for (std::size_t row = first_row; row < first_row + kTileRows && row < panel.end_row; ++row) {
      prefetch_sums<kVectors * kLanes>(panel.sums + row * panel.stride + panel.first_column);
    }
    Vector totals[kTileRows][kVectors] = {};
    for (std::size_t number = 0; number < panel.stretch_count; ++number) {
      const Stretch stretch = panel.stretches[number];
      const std::size_t words = stretch.quads / kWordQuads;
      Product::add(rows, columns, words, stretch.multiplier, totals);
      rows += words * kTileRows * kRowWords;
      columns += words * kVectors;
      if (stretch.unit != 0) move_totals(panel, first_row, stretch.unit, totals);
    }
  }

  [[gnu::noinline]] static void move_totals(const DensePanel& panel, std::size_t first_row,
                                            std::int64_t unit,
                                            Vector (&totals)[kTileRows][kVectors]) {
    for (std::size_t at = 0; at < kTileRows; ++at) {
      const std::size_t row = first_row + at;
      for (std::size_t vector = 0; vector < kVectors; ++vector) {
        const std::size_t column = panel.first_column + vector * kLanes;
        if (row >= panel.first_row && row < panel.end_row && column < panel.end_column) {
          std::uint32_t lanes[kLanes];
          std::memcpy(lanes, &totals[at][vector], sizeof lanes);
          add_totals(lanes, unit, panel.sums + row * panel.stride + column);
        }
        totals[at][vector] = Vector{};
      }
    }
  }
};

// A word is a quad's levels times their factors, a byte each. Ops::add_dot(sums, row, column) adds
// the four products of each lane: the row's bytes go up to 254, and the column's to 126.
template <typename Ops, std::size_t Vectors>
struct DotProducts {
  using Vector = typename Ops::Vector;
  static constexpr std::size_t kVectors = Vectors;
  static constexpr std::size_t kWordQuads = 1;
  static constexpr std::size_t kRowWords = 1;
  static constexpr int kLargestProduct = 127 * 63;

  static Vector column_word(Vector levels, const std::uint8_t* factors) {
    constexpr std::uint32_t kLowBits = 0x01010101;
    std::uint32_t once = 0;
    std::memcpy(&once, factors, sizeof once);
    const Vector bytes = levels | levels << 6 | levels << 12 | levels << 18;
    const auto where = [](Vector bits) { return (bits << 8) - bits; };
    return (where(bytes & kLowBits) & once) | (where(bytes >> 1 & kLowBits) & 2 * once);
  }

  static Vector row_word(Vector levels, std::size_t /*kind*/, const std::uint8_t* factors) {
    return column_word(levels, factors);
  }

  [[gnu::always_inline]] static void add(const std::uint32_t* rows, const Vector* columns,
                                         std::size_t words, std::uint32_t multiplier,
                                         Vector (&totals)[kTileRows][Vectors]) {
    Vector sums[kTileRows * Vectors];
#pragma GCC unroll 32
    for (Vector& sum : sums) sum = Vector{};
    for (std::size_t word = 0; word < words; ++word, rows += kTileRows, columns += Vectors) {
      Vector own[Vectors];
#pragma GCC unroll 4
      for (std::size_t vector = 0; vector < Vectors; ++vector) own[vector] = columns[vector];
#pragma GCC unroll 8
      for (std::size_t row = 0; row < kTileRows; ++row) {
        const Vector everywhere = Vector{} + rows[row];
#pragma GCC unroll 4
        for (std::size_t vector = 0; vector < Vectors; ++vector) {
          sums[row * Vectors + vector] =
              Ops::add_dot(sums[row * Vectors + vector], everywhere, own[vector]);
        }
      }
    }
#pragma GCC unroll 32
    for (std::size_t at = 0; at < kTileRows * Vectors; ++at) {
      totals[at / Vectors][at % Vectors] += sums[at] * multiplier;
    }
  }
};

// For terms with a = b = 1. A column's level y is two bits, of which y are set. A row's level x
// clears them (1), keeps them (2) or flips them (0), which leaves (x - 1) * y + 2 * [x = 0] set. So
// x * y is that count, plus y, less the number of flips. Ops::count_bits counts in each lane.
template <typename Ops, std::size_t Vectors>
struct BitCounts {
  using Vector = typename Ops::Vector;
  static constexpr std::size_t kVectors = Vectors;
  static constexpr std::size_t kWordQuads = 4;
  static constexpr std::size_t kRowWords = 2;  // the bits to flip, and those to keep
  static constexpr int kLargestProduct = 1;
  static constexpr std::uint32_t kLowBits = 0x55555555;
  static_assert(sizeof(Vector) == kTileRows * kRowWords * 4, "a tile's words fill one vector");

  static Vector column_word(Vector levels, const std::uint8_t* /*factors*/) {
    return levels | (levels >> 1 & kLowBits);
  }

  static Vector row_word(Vector levels, std::size_t kind, const std::uint8_t* /*factors*/) {
    const Vector low = ~(kind == 0 ? levels | levels >> 1 : levels) & kLowBits;
    return low | low << 1;
  }

  [[gnu::always_inline]] static void add(const std::uint32_t* rows, const Vector* columns,
                                         std::size_t words, std::uint32_t multiplier,
                                         Vector (&totals)[kTileRows][Vectors]) {
    Vector sums[kTileRows * Vectors];
#pragma GCC unroll 32
    for (Vector& sum : sums) sum = Vector{};
    Vector levels[Vectors] = {};
    Vector flips{};
    for (std::size_t word = 0; word < words; ++word, rows += 2 * kTileRows, columns += Vectors) {
      flips += Ops::count_bits(*reinterpret_cast<const Vector*>(rows));
      Vector own[Vectors];
#pragma GCC unroll 4
      for (std::size_t vector = 0; vector < Vectors; ++vector) {
        own[vector] = columns[vector];
        levels[vector] += Ops::count_bits(own[vector]);
      }
#pragma GCC unroll 8
      for (std::size_t row = 0; row < kTileRows; ++row) {
        const Vector flip = Vector{} + rows[row];
        const Vector keep = Vector{} + rows[kTileRows + row];
#pragma GCC unroll 4
        for (std::size_t vector = 0; vector < Vectors; ++vector) {
          sums[row * Vectors + vector] += Ops::count_bits((own[vector] ^ flip) & keep);
        }
      }
    }
#pragma GCC unroll 32
    for (std::size_t at = 0; at < kTileRows * Vectors; ++at) {
      totals[at / Vectors][at % Vectors] +=
          (sums[at] + levels[at % Vectors] - flips[at / Vectors]) * multiplier;
    }
  }
};

}  // namespace
}  // namespace bedgram::cpu
