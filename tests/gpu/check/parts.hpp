#pragma once

#include <cstddef>

#include "bedgram/gpu_module.hpp"

// The parts of scripts/gpu-check. Each throws if what it finds is wrong.
namespace bedgram::test {

struct Size {
  std::size_t samples;
  std::size_t variants;
};

// The defaults on one card, but for what the environment sets.
GpuSettings settings_to_check();

// results.cpp
void check_small_cases();
void check_conformance();

// rates.cpp
void time_the_host(Size size);
void time_int8_products(Size largest);
void time_missing_calls(Size size);

// jobs.cpp
void count_terms(Size size);
void time_dense_grms(Size size, bool against_float64);
void time_a_biobank(Size size);

}  // namespace bedgram::test
