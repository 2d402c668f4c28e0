#include "cpu/slabs.hpp"

#include <algorithm>

namespace bedgram::cpu {

// An odd number of cache lines keeps the planes from competing for the same cache sets.
Slabs::Slabs(const Kernel& kernel, const View& view)
    : kernel_(kernel),
      samples_(view.samples.size()),
      reader_(view),
      rows_(kPlaneVariants * reader_.word_count()),
      plane_stride_((ceil_div(samples_, kStrip) | 1U) * kStrip) {
  planes_.reserve(kPlanes * plane_stride_);
  by_code_.reserve(kSlab * 4 * kWidest);
  scratch_.reserve(kThinScratch);
}

void Slabs::start(Range variants) {
  reader_.start(variants);
  left_ = variants.size();
}

Slab Slabs::next(double* by_sample) {
  const std::size_t words = reader_.word_count();
  for (std::size_t plane = 0; plane < kPlanes; ++plane) {
    const std::size_t count = std::min(left_, kPlaneVariants);
    for (std::size_t row = 0; row < count; ++row) reader_.next(&rows_[row * words]);
    std::fill_n(rows_.data() + count * words, (kPlaneVariants - count) * words, 0);
    kernel_.make_plane(rows_.data(), words, planes_.data() + plane * plane_stride_);
    left_ -= count;
  }
  return {planes_.data(), plane_stride_, samples_, by_sample, by_code_.data(), scratch_.data()};
}

}  // namespace bedgram::cpu
