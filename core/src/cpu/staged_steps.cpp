#include "cpu/staged_steps.hpp"

#include <cstring>
#include <optional>

#include "util/stopwatch.hpp"

namespace bedgram::cpu {

Lanes lanes_holding(double sum, bool has_negative) {
  const double range = has_negative ? 2 * sum : sum;
  return range < 0x1p16 ? Lanes::bits16 : range < 0x1p32 ? Lanes::bits32 : Lanes::bits64;
}

StagedSteps::StagedSteps(const Target& target, bool is_triangle, Lanes lanes, Workshop& workshop)
    : target_(target),
      workshop_(workshop),
      patches_(target, is_triangle, panel_width(lanes), workshop.kernel.look_ups.tallest,
               workshop.crew.size()) {}

void StagedSteps::stage(std::span<const Index> variants, std::size_t piece_length,
                        const Stage& stage) {
  const Stopwatch stopwatch;
  const Range all{0, variants.size()};
  const std::size_t pieces = all.piece_count(piece_length);
  strip_stride_ = strip_stride(all.size() * kStripBytes);
  workshop_.staged_codes.reserve(ceil_div(target_.width(), kStrip) * strip_stride_);

  target_.rows.source->require_unchanged();
  std::vector<std::vector<Step>> of_piece(stripe_count() * pieces);
  workshop_.crew.for_each(of_piece.size(), [&](std::size_t item, std::size_t worker) {
    of_piece[item] =
        stage_item(variants, item, all.piece(item / stripe_count(), piece_length), stage, worker);
  });

  stripes_.assign(stripe_count(), {{}, {0}});
  for (std::size_t item = 0; item < of_piece.size(); ++item) {
    Stripe& own = stripes_[item % stripe_count()];
    own.steps.insert(own.steps.end(), of_piece[item].begin(), of_piece[item].end());
    own.starts.push_back(own.steps.size());
  }
  workshop_.staging_seconds += stopwatch.seconds();
}

// Each stripe also stores a share of the columns: in a square, its own rows.
std::vector<Step> StagedSteps::stage_item(std::span<const Index> variants, std::size_t item,
                                          Range piece, const Stage& stage,
                                          std::size_t worker) const {
  const std::size_t stripe = item % stripe_count();
  const Range rows = patches_.stripe(stripe);
  const std::size_t width = round_up(ceil_div(target_.width(), stripe_count()), kStrip);
  const Range columns = target_.is_square ? rows : Range{0, target_.width()}.piece(stripe, width);
  RowReader of_rows(target_.rows.only_samples(rows));
  of_rows.start(variants.subspan(piece.begin, piece.size()));
  std::optional<RowReader> of_columns;
  if (!target_.is_square && columns.size() > 0) {
    of_columns.emplace(target_.columns.only_samples(columns))
        .start(variants.subspan(piece.begin, piece.size()));
  }

  std::size_t offset = columns.begin / kStrip * strip_stride_ + piece.begin * kStripBytes;
  const auto next = [&] {
    const std::span<const std::uint64_t> words = of_rows.next();
    if (columns.size() == 0) return words;
    const std::span<const std::uint64_t> codes = of_columns ? of_columns->next() : words;
    std::uint8_t* strip = workshop_.staged_codes.data() + offset;
    for (std::size_t word = 0, stride = strip_stride_; word < codes.size(); word += 2) {
      std::memcpy(strip + word / 2 * stride, &codes[word], kStripBytes);
    }
    offset += kStripBytes;
    return words;
  };
  return stage(item, piece, rows, next, worker);
}

void StagedSteps::add(std::span<const Range> pieces, const Totals& totals,
                      std::size_t entry_bytes) const {
  const std::size_t row_stride = totals.is_transposed ? 1 : target_.stride;
  const std::size_t column_stride = totals.is_transposed ? target_.stride : 1;
  const Patches patches = patches_.with_panel(panel_width(totals.lanes));
  workshop_.reserve_scratch(entry_bytes + (patches.stripe_height() + 1) * kTotalBytes);
  workshop_.crew.for_each(patches.count(), [&](std::size_t item, std::size_t worker) {
    const Range wanted = patches.at(item).rows;
    const std::size_t column = patches.at(item).columns.begin;
    const Stripe& stripe = stripes_[item % stripe_count()];
    const Range rows = patches.stripe(item % stripe_count());
    for (const Range& own : pieces) {
      const Range steps{stripe.starts[own.begin], stripe.starts[own.end]};
      if (wanted.size() == 0 || steps.size() == 0) continue;
      workshop_.kernel.sum_pairs[static_cast<std::size_t>(totals.lanes)](
          {.codes = workshop_.staged_codes.data() + column / kStrip * strip_stride_ +
                    column % kStrip / 4,
           .steps = &stripe.steps[steps.begin],
           .step_count = steps.size(),
           .first_row = wanted.begin - rows.begin,
           .end_row = rows.size(),
           .common_row = common_row(rows.size()),
           .scratch = workshop_.scratch(worker),
           .totals = workshop_.scratch(worker) + entry_bytes,
           .sums = target_.sums + rows.begin * row_stride + column * column_stride,
           .row_stride = row_stride,
           .column_stride = column_stride,
           .unit = totals.unit,
           .is_unsigned = totals.is_unsigned});
    }
  });
}

}  // namespace bedgram::cpu
