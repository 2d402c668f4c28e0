#pragma once

#include <functional>
#include <string>
#include <vector>

#include "engine/devices.hpp"

// One suite for every back end. It needs no test framework, so that it runs on a GPU machine too.
namespace bedgram::test {

struct BackendCase {
  std::string name;
  BackendMaker make;
  MultiplierMaker make_multiplier;

  [[nodiscard]] BackendChoice choice() const { return {{make}}; }
};

struct ConformanceCase {
  std::string name;
  std::function<void(const BackendCase&)> run;  // throws if the back end fails it
};

std::vector<ConformanceCase> conformance_cases();

// The GPU back end with its defaults, and forced down each of its other paths.
std::vector<BackendCase> gpu_backends(const std::string& prefix);

}  // namespace bedgram::test
