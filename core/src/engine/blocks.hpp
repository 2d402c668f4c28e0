#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "plan/plan.hpp"
#include "util/buffer.hpp"
#include "util/resources.hpp"

namespace bedgram {

// One block for each sum of a tally. A sum that needs no storage has null values.
using Planes = std::array<Block, 4>;

// The same storage, seen through a part of its area.
Block part_of(const Block& block, const Area& area);

// Cuts the work into the largest blocks that memory allows, and stores one at a time.
class Blocks {
 public:
  // `held_bytes` is what the job holds besides its plan. Throws if not even the smallest block
  // fits.
  Blocks(const Model& model, const Plan& plan, const Backend& backend, const MemoryBudget& budget,
         double held_bytes);

  [[nodiscard]] std::size_t side() const { return side_; }

  // With the held bytes.
  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  // Bands of about equal height that cover these rows. The first may begin a little before them.
  [[nodiscard]] std::vector<Range> bands(Range rows) const;

  // From left to right, as far as the `columns` or the diagonal go.
  [[nodiscard]] std::vector<Area> areas(Range band, Range columns) const;

  // Set 1 is for LOCO's totals.
  [[nodiscard]] Planes planes(const Area& area, std::size_t set = 0) const;

 private:
  std::size_t side_;
  std::size_t bytes_ = 0;
  std::array<std::array<Buffer<double>, 4>, 2> storage_;
};

}  // namespace bedgram
