#include "products/expand.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "util/buffer.hpp"
#include "util/resources.hpp"

namespace bedgram {
namespace {

// Each entry has the values of two codes.
template <typename Value>
void decode(std::span<const std::uint64_t> words, const std::array<Value, 4>& values,
            std::size_t count, Value* target) {
  std::array<std::array<Value, 2>, 16> pairs;
  for (std::size_t codes = 0; codes < pairs.size(); ++codes) {
    pairs[codes] = {values[codes % 4], values[codes / 4]};
  }
  const std::size_t whole = count / kCodesPerWord;
  for (std::size_t word = 0; word < whole; ++word) {
    const std::uint64_t codes = words[word];
#pragma GCC unroll 16
    for (std::size_t at = 0; at < kCodesPerWord; at += 2) {
      std::memcpy(target + word * kCodesPerWord + at, &pairs[codes >> (2 * at) & 15],
                  sizeof pairs[0]);
    }
  }
  for (std::size_t at = whole * kCodesPerWord; at < count; ++at)
    target[at] = values[code_in(words, at)];
}

template <typename Value, typename ValuesOf>
void expand_columns(const View& view, const ValuesOf& values_of, Columns<Value> target,
                    Team& team) {
  const std::size_t samples = view.samples.size();
  const Range all{0, view.variants.size()};
  if (samples == 0 || all.size() == 0) return;
  // Each task should fault in its own huge pages.
  const std::size_t length = std::clamp<std::size_t>(
      std::min((std::size_t{1} << 20) / samples, ceil_div(all.size(), team.size())), 1, 16384);
  view.source->require_unchanged();
  team.for_each(all.piece_count(length), [&](std::size_t piece, std::size_t) {
    const Range variants = all.piece(piece, length);
    RowReader reader(view);
    reader.start(variants);
    for (std::size_t at = variants.begin; at < variants.end; ++at) {
      decode<Value>(reader.next(), values_of(at), samples, target.column(at));
    }
  });
  view.source->require_unchanged();
}

template <typename Value, typename ValuesOf>
void expand_whole(const View& view, const ValuesOf& values_of, Columns<Value> target,
                  Context context) {
  // Starting a thread costs as much as decoding this many cells.
  constexpr std::size_t kCellsPerThread = std::size_t{1} << 20;
  const std::size_t useful = view.samples.size() * view.variants.size() / kCellsPerThread;
  context.threads = useful <= 1 ? 1 : std::min(useful, usable_threads(context));
  if (target.stride == view.samples.size()) {
    prefer_huge_pages(target.data, target.count * target.stride * sizeof(Value));
  }
  Team team(context);
  expand_columns(view, values_of, target, team);
}

}  // namespace

Scaling Scaling::standard(std::span<const Counts> variants) {
  Scaling scaling;
  for (const Counts& counts : variants) {
    const double maf = counts.maf();
    scaling.centers.push_back(counts.called() > 0 ? 2 * counts.frequency() : 0);
    scaling.scales.push_back(maf > 0 ? std::sqrt(2 * maf * (1 - maf)) : 1);
  }
  return scaling;
}

void expand(const View& view, std::span<const CodeValues> values, Columns<double> target,
            Team& team) {
  expand_columns(
      view, [&](std::size_t at) { return values[at]; }, target, team);
}

void expand(const CodedMatrix& matrix, Columns<double> target, const Context& context) {
  expand_whole(
      matrix.view, [&](std::size_t at) { return matrix.values_of(at); }, target, context);
}

void expand(const View& view, int missing, Columns<int> target, const Context& context) {
  expand_whole(
      view,
      [&](std::size_t) {
        return std::array{2, missing, 1, 0};
      },
      target, context);
}

void expand_transposed(const View& view, std::span<const CodeValues> values, Columns<double> target,
                       Team& team) {
  const Range all{0, view.variants.size()};
  view.source->require_unchanged();
  team.for_each(all.piece_count(4096), [&](std::size_t piece, std::size_t) {
    const Range variants = all.piece(piece, 4096);
    RowReader reader(view);
    reader.start(variants);
    for (std::size_t at = variants.begin; at < variants.end; ++at) {
      const std::span<const std::uint64_t> words = reader.next();
      for (std::size_t sample = 0; sample < view.samples.size(); ++sample) {
        target.column(sample)[at] = values[at][code_in(words, sample)];
      }
    }
  });
  view.source->require_unchanged();
}

std::vector<CodeValues> values_of(const CodedMatrix& matrix) {
  std::vector<CodeValues> values(matrix.view.variants.size());
  for (std::size_t at = 0; at < values.size(); ++at) values[at] = matrix.values_of(at);
  return values;
}

}  // namespace bedgram
