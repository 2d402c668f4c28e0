#pragma once

#include <cstdint>
#include <span>

#include "bedgram/view.hpp"
#include "cpu/kernel.hpp"
#include "util/buffer.hpp"

namespace bedgram::cpu {

// The codes of a block's columns at the variants of a run, as the kernels' strips.
class Strips {
 public:
  void resize(std::size_t samples, std::size_t variants);

  // The codes from `sample` on, which begins a strip. Several threads may set different codes.
  void set(std::size_t variant, std::size_t sample, std::span<const std::uint64_t> words);

  // The codes from `sample` on, which is a multiple of four, to the end of its strip.
  [[nodiscard]] const std::uint8_t* at(std::size_t sample) const {
    return codes_.data() + sample / kStrip * stride_ + sample % kStrip / 4;
  }

 private:
  Buffer<std::uint8_t> codes_;
  std::size_t stride_ = 0;
};

}  // namespace bedgram::cpu
