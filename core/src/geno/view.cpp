#include "bedgram/view.hpp"

#include <algorithm>
#include <cstring>

namespace bedgram {
namespace {

// A run is cut from one 64-bit load that starts up to three codes before it.
constexpr std::size_t kLongestRun = kCodesPerWord - 3;

bool is_whole_bytes(std::span<const Index> samples) {
  const auto is_gap = [](Index one, Index next) { return next != one + 1; };
  return samples.front() % 4 == 0 && std::ranges::adjacent_find(samples, is_gap) == samples.end();
}

void prefetch(const std::uint8_t* bytes, std::size_t size) {
  // After the first lines the processor follows the stream by itself.
  const std::size_t end = std::min<std::size_t>(size, 1024);
  for (std::size_t at = 0; at < end; at += 64) __builtin_prefetch(bytes + at);
  __builtin_prefetch(bytes + end - 1);
}

}  // namespace

RowReader::RowReader(const View& view)
    : view_(view), words_(round_up(view.samples.size(), 2 * kCodesPerWord) / kCodesPerWord) {
  const auto [lowest, highest] = std::ranges::minmax(view.samples);
  bytes_ = {lowest / 4, highest / 4 + 1};
  if (!is_whole_bytes(view.samples)) find_runs();
}

void RowReader::find_runs() {
  const std::span<const Index> samples = view_.samples;
  for (std::size_t start = 0, end = 1; start < samples.size(); start = end++) {
    while (end < samples.size() && end % kCodesPerWord != 0 && end - start < kLongestRun &&
           samples[end] == samples[end - 1] + 1) {
      ++end;
    }
    runs_.push_back({.mask = (std::uint64_t{1} << (2 * (end - start))) - 1,
                     .source_byte = static_cast<std::uint32_t>(samples[start] / 4 - bytes_.begin),
                     .source_shift = static_cast<std::uint8_t>(samples[start] % 4 * 2),
                     .target_shift = static_cast<std::uint8_t>(start % kCodesPerWord * 2),
                     .ends_word = end % kCodesPerWord == 0 || end == samples.size()});
  }
}

void RowReader::start(Range variants) {
  const std::span<const Index> wanted = view_.only_variants(variants).variants;
  queue_.assign(wanted.begin(), wanted.end());
  taken_ = 0;
  copied_ = {};
}

void RowReader::start(std::span<const Index> variants) {
  start(Range{});
  for (const Index variant : variants) queue_.push_back(view_.variants[variant]);
}

const std::uint8_t* RowReader::next_bytes() {
  constexpr std::size_t kLookAhead = 4;
  const Source& source = *view_.source;
  const std::size_t at = taken_++;
  if (at >= copied_.end) {
    if (const std::uint8_t* bytes = source.find_row(queue_[at], bytes_)) {
      const std::uint8_t* later = at + kLookAhead < queue_.size()
                                      ? source.find_row(queue_[at + kLookAhead], bytes_)
                                      : bytes;
      if (later != nullptr) prefetch(later, bytes_.size());
      return bytes;
    }
    copied_ = {at, std::min(queue_.size(), at + ceil_div(kReadAhead, bytes_.size()))};
    copies_.resize(std::max(copies_.size(), copied_.size() * bytes_.size() + Source::kSlack));
    source.copy_rows(std::span(queue_).subspan(at, copied_.size()), bytes_, copies_.data());
  }
  return &copies_[(at - copied_.begin) * bytes_.size()];
}

void RowReader::next(std::uint64_t* words) {
  const std::uint8_t* bytes = next_bytes();
  words[word_count() - 2] = words[word_count() - 1] = 0;
  if (runs_.empty()) {
    std::memcpy(words, bytes, bytes_.size());
    if (const std::size_t tail = view_.samples.size() % kCodesPerWord; tail != 0) {
      words[view_.samples.size() / kCodesPerWord] &= (std::uint64_t{1} << (2 * tail)) - 1;
    }
    return;
  }

  std::uint64_t word = 0;
  for (const Run& run : runs_) {
    std::uint64_t loaded = 0;
    std::memcpy(&loaded, bytes + run.source_byte, sizeof loaded);
    word |= (loaded >> run.source_shift & run.mask) << run.target_shift;
    *words = word;
    words += static_cast<std::size_t>(run.ends_word);
    word = run.ends_word ? 0 : word;
  }
}

}  // namespace bedgram
