// bedgram-gpu-check PART [SAMPLES VARIANTS] runs one part of scripts/gpu-check.
#include <iostream>
#include <map>

#include "bedgram/text.hpp"
#include "parts.hpp"
#include "record.hpp"

namespace bedgram::test {
namespace {

template <typename Number>
Number from_environment(const char* name, Number usual) {
  const char* text = std::getenv(name);
  return text != nullptr ? static_cast<Number>(std::stod(text)) : usual;
}

// This also starts CUDA, which no part counts.
void show_devices() {
  bool any = false;
  for (const DeviceInfo& device : list_devices()) {
    std::cout << device.device << ": " << device.name << ", "
              << byte_size(static_cast<double>(device.memory)) << " free, " << device.detail
              << "\n";
    any = any || (device.device == "cuda" && device.usable);
  }
  require(any, "No GPU can be used.");
}

void run(const std::vector<std::string>& words) {
  const std::map<std::string, std::function<void(Size)>> parts{
      {"devices", [](Size) {}},
      {"small", [](Size) { check_small_cases(); }},
      {"conformance", [](Size) { check_conformance(); }},
      {"host", time_the_host},
      {"int8", time_int8_products},
      {"missing", time_missing_calls},
      {"terms", count_terms},
      {"dense", [](Size size) { time_dense_grms(size, false); }},
      {"float64", [](Size size) { time_dense_grms(size, true); }},
      {"biobank", time_a_biobank}};
  require(!words.empty() && parts.contains(words[0]), "Name a part of scripts/gpu-check.");
  show_devices();
  parts.at(words[0])(words.size() == 3 ? Size{std::stoul(words[1]), std::stoul(words[2])} : Size{});
}

}  // namespace

GpuSettings settings_to_check() {
  GpuSettings settings;
  settings.most_devices = from_environment<std::size_t>("CHECK_CARDS", 1);
  settings.largest_tile = from_environment("CHECK_TILE", settings.largest_tile);
  settings.depth = from_environment("CHECK_DEPTH", settings.depth);
  settings.good_group = from_environment("CHECK_GROUP", settings.good_group);
  settings.staging_bytes = from_environment("CHECK_STAGING_BYTES", settings.staging_bytes);
  settings.keep_codes = from_environment("CHECK_KEEP_CODES", settings.keep_codes);
  settings.sparse_rate = from_environment("CHECK_SPARSE_RATE", settings.sparse_rate);
  settings.verifies_all = from_environment("CHECK_VERIFY_ALL", settings.verifies_all);
  return settings;
}

}  // namespace bedgram::test

// The linker puts this in place of bedgram::free_memory(). A virtual machine whose memory grows on
// demand shows too little as free.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" std::size_t __real__ZN7bedgram11free_memoryEv();

extern "C" std::size_t __wrap__ZN7bedgram11free_memoryEv() {
  return bedgram::test::from_environment("CHECK_MEMORY_BYTES", __real__ZN7bedgram11free_memoryEv());
}

// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  try {
    bedgram::test::run({argv + 1, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::cout << "FAILED: " << error.what() << "\n";
    return 1;
  }
}
