// Which device a job gets, and what it says when there is no GPU.
#include <sys/wait.h>

#include <cstdlib>

#include "gpu/fixture.hpp"

namespace bedgram::test {
namespace {

using testing::Not;

TEST_F(Gpu, IsChosenForLargeJobsOnly) {
  const Result result = on(Device::automatic);
  EXPECT_TRUE(is_right(result));
  EXPECT_THAT(result.summary(), mentions({"Ran on 2 GPUs (Test double 0, Test double 1), int8"}));
  EXPECT_THAT(result.summary(), Not(mentions({"No GPU"})));

  cuda.calls = 0;
  EXPECT_THAT(grm().summary(), mentions({"Ran on CPU", "too small"}));
  EXPECT_THAT(on(Device::cpu).summary(), Not(mentions({"GPU"})));
  EXPECT_EQ(cuda.calls, 0);
}

TEST_F(Gpu, IsDeclinedIfTheCpuIsFaster) {
  const cuda_double::Card t4{.capability = 75, .multiprocessors = 40, .float64_slower = 32};
  const auto device_for = [&](std::size_t threads, Device device = Device::automatic) {
    return grm({}, {}, choose_backend(device, 1, 1, threads, settings)).summary();
  };
  cuda.cards = {t4};
  EXPECT_THAT(device_for(16), mentions({"Ran on 1 GPU"}));
  EXPECT_THAT(device_for(128), mentions({"Ran on CPU", "slower than the CPU", "int8"}));
  EXPECT_THAT(device_for(128, Device::cuda), mentions({"Ran on 1 GPU"}));
  cuda.cards = {t4, t4};
  EXPECT_THAT(device_for(128), mentions({"Ran on 2 GPUs"}));
  cuda.int8 = Int8::refused;
  EXPECT_THAT(device_for(16), mentions({"Ran on CPU", "slower than the CPU", "float64"}));
  cuda.cards = {{}};
  EXPECT_THAT(device_for(16), mentions({"Ran on 1 GPU", "float64"}));
}

TEST_F(Gpu, UnusableCardsAreSkipped) {
  cuda.cards = {{.capability = 61}, {.busy = true}, {}, {.memory = 1 << 20}, {.has_code = false}};
  const Result result = on(Device::cuda);
  EXPECT_TRUE(is_right(result));
  EXPECT_THAT(result.summary(), mentions({"1 GPU (Test double 2)"}));

  const std::vector<DeviceInfo> devices = list_devices();
  ASSERT_EQ(devices.size(), 6);
  EXPECT_EQ(devices[0].device, "cpu");
  EXPECT_THAT(devices[1].detail, mentions({"6.1", "needs 7.5"}));
  EXPECT_THAT(devices[2].detail, mentions({"busy"}));
  EXPECT_TRUE(!devices[2].usable && devices[3].usable);
  EXPECT_EQ(devices[3].detail, "int8; cuBLAS 13.1.2");
  EXPECT_THAT(devices[5].detail, mentions({"CUDAARCHS"}));
  EXPECT_EQ(devices[3].memory, cuda.cards[2].memory);
}

TEST_F(Gpu, NoDriver) {
  cuda.driver_version = 0;
  expect_no_gpu({"no NVIDIA driver"});
  cuda.driver_version = 11080;
  expect_no_gpu({"supports CUDA 11.8", "Update the driver"});
}

TEST_F(Gpu, NoDevice) {
  cuda.cards.clear();
  expect_no_gpu({"No CUDA device", "CUDA_VISIBLE_DEVICES"});
  EXPECT_THAT(list_devices().back().detail, mentions({"No CUDA device"}));
}

TEST_F(Gpu, NoCodeForTheCard) {
  cuda.cards = {{.has_code = false}};
  expect_no_gpu({"start a kernel", "CUDAARCHS"});
}

TEST_F(Gpu, OutOfMemory) {
  cuda.cards = {{.memory = 1000}};
  expect_no_gpu({"out of memory"});
  cuda.cards = {{.memory = 600000}};
  use(20, 9000, 0.3);
  expect_no_gpu({"out of memory", "needs at least", "585.9 KiB is free"});
}

TEST_F(Gpu, AModuleThatCannotBeLoaded) {
  setenv("BEDGRAM_CUDA_MODULE", path("absent.so").c_str(), 1);
  expect_no_gpu({"cannot be loaded", "absent.so"});
}

TEST_F(Gpu, AForkedChild) {
  ASSERT_TRUE(is_right(on(Device::cuda)));
  const pid_t child = fork();
  if (child == 0) {
    expect_no_gpu({"forked child"});
    _exit(HasFailure() ? 1 : 0);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

// The module that nvcc built, with CUDA's own libraries: found beside the program, and by name.
TEST_F(Gpu, TheRealModuleWorksOnACard) {
  setenv("BEDGRAM_CUDA_MODULE", BEDGRAM_CUDA_REAL, 1);
  if (!list_devices().at(1).usable) GTEST_SKIP() << "There is no GPU.";
  EXPECT_TRUE(is_right(on(Device::cuda)));
}

TEST_F(Gpu, TheRealModuleSaysWhyThereIsNoCard) {
  setenv("BEDGRAM_CUDA_MODULE", BEDGRAM_CUDA_REAL, 1);
  const DeviceInfo gpu = list_devices().at(1);
  if (gpu.usable) GTEST_SKIP() << "There is a GPU.";
  EXPECT_THAT(gpu.detail, testing::ContainsRegex("NVIDIA driver|No CUDA device|capability"));
  expect_no_gpu({gpu.detail});
}

}  // namespace
}  // namespace bedgram::test
