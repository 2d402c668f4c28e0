#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "bedgram/view.hpp"

namespace bedgram {

struct Pair {
  Index row;
  Index column;
};

// The codes of some pairs of a view's samples, sample by sample, one batch of variants at a time.
class PairCodes {
 public:
  static constexpr std::size_t kWords = 16;
  static constexpr std::size_t kBatch = kWords * kCodesPerWord;
  using Codes = std::array<std::uint64_t, kWords>;

  // There must be at least one pair.
  PairCodes(const View& view, std::span<const Pair> pairs);

  // At most kBatch of the view's variants. Beyond them every call reads as missing.
  template <typename Variants>
  void read(const Variants& variants) {
    source_->require_unchanged();
    for (Side* side : {&rows_, &columns_}) {
      side->reader.start(variants);
      side->read(variants.size());
    }
  }

  [[nodiscard]] const Codes& row(std::size_t pair) const { return rows_.of_pair(pair); }

  [[nodiscard]] const Codes& column(std::size_t pair) const { return columns_.of_pair(pair); }

 private:
  // Rows and columns are read apart, as they may lie far apart.
  struct Side {
    Side(const View& view, std::span<const Pair> pairs, Index Pair::*member);
    Side(const Side&) = delete;
    Side& operator=(const Side&) = delete;

    void read(std::size_t count);

    [[nodiscard]] const Codes& of_pair(std::size_t pair) const { return codes[places[pair]]; }

    Indices samples;  // in the source, each once
    Indices places;   // of each pair's among them
    RowReader reader;
    std::vector<std::uint64_t> rows;  // 32 variants
    std::vector<Codes> codes;
  };

  const Source* source_;
  Side rows_;
  Side columns_;
};

}  // namespace bedgram
