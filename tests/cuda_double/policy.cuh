// In place of cuda/nvcc/policy.cuh, with Thrust's own algorithms for the host.
#pragma once

#include <thrust/execution_policy.h>

#include "launch.cuh"

namespace bedgram::gpu {

template <typename Algorithm>
auto with_thrust(cudaStream_t stream, void* scratch, std::size_t bytes,
                 const Algorithm& algorithm) {
  decltype(algorithm(thrust::device)) result{};
  start_kernel(stream, [&] {
    std::memset(scratch, cuda_double::kPoison, bytes);
    result = algorithm(thrust::device);
  });
  cuda_double::run_all(stream);
  return result;
}

}  // namespace bedgram::gpu
