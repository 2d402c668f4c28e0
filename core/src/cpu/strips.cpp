#include "cpu/strips.hpp"

#include <cstring>

namespace bedgram::cpu {

void Strips::resize(std::size_t samples, std::size_t variants) {
  constexpr std::size_t kCacheLine = 64;
  // An odd number of cache lines keeps the strips from competing for the same cache sets.
  stride_ = (ceil_div(variants * kStripBytes, kCacheLine) | 1U) * kCacheLine;
  codes_.reserve(ceil_div(samples, kStrip) * stride_);
}

void Strips::set(std::size_t variant, std::size_t sample, std::span<const std::uint64_t> words) {
  std::uint8_t* target = codes_.data() + sample / kStrip * stride_ + variant * kStripBytes;
  for (std::size_t word = 0, stride = stride_; word < words.size(); word += 2, target += stride) {
    std::memcpy(target, &words[word], kStripBytes);
  }
}

}  // namespace bedgram::cpu
