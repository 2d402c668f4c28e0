// In place of cuda/nvcc/launch.cuh. Threads and groups run backwards, as no kernel may rely on
// their order.
#pragma once

#include <cstring>
#include <memory>

#include "control.hpp"
#include "kernels/kernels.hpp"

namespace bedgram::gpu {

inline void start_kernel(cudaStream_t stream, std::function<void()> kernel) {
  check(cuda_double::start_kernel(stream, std::move(kernel)), "start a kernel");
}

template <typename Functor>
void launch(cudaStream_t stream, std::size_t count, const Functor& functor) {
  start_kernel(stream, [count, functor] {
    for (std::size_t thread = count; thread-- > 0;) functor(thread);
  });
}

template <typename Functor>
void launch_groups(cudaStream_t stream, std::size_t count, const Functor& functor) {
  start_kernel(stream, [count, functor] {
    const auto shared = std::make_unique<typename Functor::Shared>();
    std::memset(shared.get(), cuda_double::kPoison, sizeof *shared);
    for (std::size_t group = count; group-- > 0;) {
      for (int phase = 0; phase < Functor::kPhases; ++phase) {
        for (std::uint32_t thread = kGroupThreads; thread-- > 0;) {
          functor(phase, group, thread, *shared);
        }
      }
    }
  });
}

}  // namespace bedgram::gpu
