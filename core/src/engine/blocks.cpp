#include "engine/blocks.hpp"

#include <algorithm>

namespace bedgram {
namespace {

// An odd number of cache lines a row spreads a column over all cache sets.
std::size_t stride_for(std::size_t side) { return side + 8; }

std::size_t bytes_of(const Program& program) {
  const MissingRows& rows = program.missing_rows;
  std::size_t bytes =
      program.terms.capacity() * sizeof(Term) +
      program.real_terms.values.capacity() * (sizeof(Index) + sizeof(CodeValues)) +
      rows.variants.capacity() * (sizeof(Index) + rows.layers.size() * sizeof(RowTable));
  for (const Run& run : program.runs) bytes += run.variants.capacity() * sizeof(Index);
  return bytes;
}

bool needs_storage(std::size_t sum, const Model& model, const Plan& plan) {
  const auto has_program = [&](const auto& programs) { return programs[sum].has_value(); };
  return sum == kMain || (sum == kShared && model.counts_pairs()) ||
         std::ranges::any_of(plan.of_segment, has_program);
}

// As few as the side allows, and of about equal length, so that the last is no sliver.
std::vector<Range> even_pieces(Range range, std::size_t side) {
  std::vector<Range> pieces;
  if (range.size() == 0) return pieces;
  const std::size_t length =
      round_up(ceil_div(range.size(), range.piece_count(side)), kBlockAlignment);
  for (std::size_t number = 0; number < range.piece_count(length); ++number) {
    pieces.push_back(range.piece(number, length));
  }
  return pieces;
}

}  // namespace

Block part_of(const Block& block, const Area& area) {
  const std::size_t offset = block.offset(area.rows.begin, area.columns.begin);
  return {area, block.values != nullptr ? block.values + offset : nullptr, block.stride};
}

Blocks::Blocks(const Model& model, const Plan& plan, const Backend& backend,
               const MemoryBudget& budget, double held_bytes)
    : side_(std::min(backend.best_side(), round_up(model.sample_count(), kBlockAlignment))) {
  std::vector<Buffer<double>*> used;
  for (std::size_t sum = 0; sum < model.sum_count(); ++sum) {
    for (std::size_t set = 0; set < (model.loco ? 2U : 1U); ++set) {
      if (needs_storage(sum, model, plan)) used.push_back(&storage_[set][sum]);
    }
  }
  for (const Program& program : plan.programs) held_bytes += static_cast<double>(bytes_of(program));
  const auto bytes_needed = [&] {
    return held_bytes +
           static_cast<double>(used.size() * side_ * stride_for(side_) * sizeof(double) +
                               backend.working_bytes(side_, plan.programs));
  };
  while (side_ > kBlockAlignment && !budget.fits(bytes_needed())) side_ -= kBlockAlignment;
  budget.require(bytes_needed(), "This job");

  side_ = round_up(even_pieces({0, model.sample_count()}, side_).front().size(), kBlockAlignment);
  bytes_ = static_cast<std::size_t>(bytes_needed());
  for (Buffer<double>* buffer : used) buffer->reserve(side_ * stride_for(side_));
}

std::vector<Range> Blocks::bands(Range rows) const {
  if (rows.size() == 0) return {};
  return even_pieces({rows.begin / kBlockAlignment * kBlockAlignment, rows.end}, side_);
}

std::vector<Area> Blocks::areas(Range band, Range columns) const {
  std::vector<Area> areas;
  for (const Range piece : even_pieces(columns.within({0, band.begin}), side_)) {
    areas.push_back({band, piece});
  }
  if (columns.end > band.begin) areas.push_back({band, band});
  return areas;
}

Planes Blocks::planes(const Area& area, std::size_t set) const {
  Planes planes;
  for (std::size_t sum = 0; sum < planes.size(); ++sum) {
    planes[sum] = {area, storage_[set][sum].data(), stride_for(side_)};
  }
  return planes;
}

}  // namespace bedgram
