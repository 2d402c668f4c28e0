// The inner loops of a GRM: build each group's entries for one panel, then add one for each row.
#pragma once

#include <cstring>
#include <type_traits>
#include <utility>

#include "cpu/kernel.hpp"
#include "cpu/kernels/vectors.hpp"

namespace bedgram::cpu {
namespace {

// Lanes are unsigned, as sums may wrap around on their way to a total that fits.
template <typename Lane, std::size_t VectorBytes>
class PairSums {
 public:
  static void run(const PanelSums& panel) {
    auto* const totals = static_cast<Entry*>(panel.totals);
    const Lane start = panel.is_unsigned ? kSignBit : 0;
    for (std::size_t row = 0; row < panel.rows; ++row) {
      for (Vector& vector : totals[row].at) vector = Vector{} + start;
    }
    for (std::size_t step = 0; step < panel.steps; ++step) {
      const Group* groups = panel.groups + step * kStepGroups;
      for (std::size_t group = 0; group < kStepGroups; ++group) {
        make_entries(panel, groups[group], group);
      }
      look_up(panel, panel.places + step * panel.step_stride);
    }
    add_totals(panel);
  }

 private:
  using Entry = Bundle<Lane, VectorBytes, kEntryBytes>;
  using Vector = typename Entry::Vector;
  using Word = std::conditional_t<sizeof(Lane) == 2, std::uint16_t, std::uint32_t>;

  static constexpr std::size_t kLanes = VectorBytes / sizeof(Lane);
  static constexpr std::size_t kColumns = kEntryBytes / sizeof(Lane);
  static constexpr std::size_t kWordCodes = 4 * sizeof(Word);
  static constexpr std::size_t kGroupEntries = kGroupBytes / kEntryBytes;
  static constexpr Lane kSignBit = Lane{1} << (8 * sizeof(Lane) - 1);

  // In each lane whose column is in this word of codes, that column's `bits` of the word.
  template <std::size_t... Lanes>
  [[gnu::always_inline]] static Vector mask(std::size_t vector, std::size_t word, Lane bits,
                                            std::index_sequence<Lanes...> /*lanes*/) {
    return Vector{static_cast<Lane>((vector * kLanes + Lanes) / kWordCodes == word
                                        ? bits << ((vector * kLanes + Lanes) % kWordCodes * 2)
                                        : 0)...};
  }

  [[gnu::always_inline]] static void make_leaf(const std::uint8_t* codes, const Lane* table,
                                               Entry& leaf) {
    const Vector values[] = {Vector{} + table[0], Vector{} + table[1], Vector{} + table[2],
                             Vector{} + table[3]};
#pragma GCC unroll 16
    for (std::size_t vector = 0; vector < Entry::kVectors; ++vector) {
      Vector low{};
      Vector high{};
#pragma GCC unroll 4
      for (std::size_t word = vector * kLanes / kWordCodes;
           word * kWordCodes < (vector + 1) * kLanes; ++word) {
        Word own = 0;
        std::memcpy(&own, codes + word * sizeof own, sizeof own);
        low |= mask(vector, word, 1, std::make_index_sequence<kLanes>{}) & Lane{own};
        high |= mask(vector, word, 2, std::make_index_sequence<kLanes>{}) & Lane{own};
      }
      leaf.at[vector] = high == 0 ? (low == 0 ? values[0] : values[1])  //
                                  : (low == 0 ? values[2] : values[3]);
    }
  }

  static void make_entries(const PanelSums& panel, const Group group, std::size_t place) {
    Entry* const entries = static_cast<Entry*>(panel.scratch) + place * kGroupEntries;
    Entry* const leaves = static_cast<Entry*>(panel.scratch) + kStepGroups * kGroupEntries;
    const std::uint8_t* const codes = panel.codes;
    const auto* const tables = static_cast<const Lane*>(panel.tables);
    for (std::size_t leaf = 0; leaf < group.leaf_count; ++leaf) {
      const std::size_t number = group.leaves[leaf];
      make_leaf(codes + number / 4 * kStripBytes, tables + number * 4, leaves[leaf]);
    }
    entries[0].set({});
    for (std::size_t at = 0; at < group.node_count; ++at) {
      const Node node = group.nodes[at];
      entries[at + 1].set_sum(entries[node.parent], leaves[node.leaf]);
    }
  }

  [[gnu::noinline]] static void look_up(const PanelSums& panel, const std::uint16_t* places) {
    const auto* const entries = static_cast<const std::uint8_t*>(panel.scratch);
    auto* totals = static_cast<Entry*>(panel.totals);
    for (const Entry* const end = totals + panel.rows; totals < end; ++totals) {
      Entry total;
      total.set(*totals);
#pragma GCC unroll 16
      for (std::size_t group = 0; group < kStepGroups; ++group) {
        total.add(*reinterpret_cast<const Entry*>(entries + *places++ * kPlaceUnit));
      }
      totals->set(total);
    }
  }

  // Unsigned totals began at the lowest signed number, as only those convert quickly.
  static void add_totals(const PanelSums& panel) {
    constexpr std::size_t kLookAhead = 16;
    const double bias = panel.is_unsigned ? static_cast<double>(kSignBit) : 0;
    const double scale = panel.scale;
    for (std::size_t row = 0; row < panel.rows; ++row) {
      double* __restrict const sums = panel.sums + row * panel.stride;
      for (std::size_t at = 0; at < kColumns && row + kLookAhead < panel.rows; at += 8) {
        __builtin_prefetch(sums + kLookAhead * panel.stride + at, 1);
      }
      std::make_signed_t<Lane> totals[kColumns];
      std::memcpy(totals, static_cast<const Entry*>(panel.totals) + row, sizeof totals);
      if (panel.overwrites) std::memset(sums, 0, kColumns * sizeof(double));
      for (std::size_t column = 0; column < kColumns; ++column) {
        sums[column] += scale * (static_cast<double>(totals[column]) + bias);
      }
    }
  }
};

}  // namespace
}  // namespace bedgram::cpu
