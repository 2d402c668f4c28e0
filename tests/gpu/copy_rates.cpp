// bedgram-copy-rates BYTES times pinned memory and copies of that size, with nothing else in the
// way.
#include <cuda_runtime_api.h>

#include <array>

#include "check/record.hpp"

namespace bedgram::test {
namespace {

void check(cudaError_t status) { require(status == cudaSuccess, cudaGetErrorString(status)); }

void time_copies(std::size_t bytes) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  std::array<void*, 2> on_card{};
  for (void*& memory : on_card) check(cudaMalloc(&memory, bytes));
  void* pinned = nullptr;
  const double gigabytes = 1e-9 * static_cast<double>(bytes);
  const double pinning = seconds_of([&] { check(cudaMallocHost(&pinned, bytes)); });
  const auto rate_of = [&](void* target, const void* source, cudaMemcpyKind kind) {
    constexpr int kCopies = 8;
    return kCopies * gigabytes / seconds_of([&] {
             for (int copy = 0; copy < kCopies; ++copy) {
               check(cudaMemcpyAsync(target, source, bytes, kind, stream));
             }
             check(cudaStreamSynchronize(stream));
           });
  };
  rate_of(on_card[0], pinned, cudaMemcpyHostToDevice);
  record("copies",
         {{"pinning, GB/s", gigabytes / pinning},
          {"up, GB/s", rate_of(on_card[0], pinned, cudaMemcpyHostToDevice)},
          {"down, GB/s", rate_of(pinned, on_card[0], cudaMemcpyDeviceToHost)},
          {"on the card, GB/s", rate_of(on_card[1], on_card[0], cudaMemcpyDeviceToDevice)}});
}

}  // namespace
}  // namespace bedgram::test

int main(int argc, char** argv) {
  try {
    bedgram::test::require(argc == 2, "Give the bytes of a copy.");
    bedgram::test::time_copies(std::stoul(argv[1]));
    return 0;
  } catch (const std::exception& error) {
    std::printf("FAILED: %s\n", error.what());
    return 1;
  }
}
