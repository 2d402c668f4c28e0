// Figures and traces go to the folder that OUT names, as soon as they are known.
#pragma once

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace bedgram::test {

using Figures = std::vector<std::pair<std::string, double>>;

inline void require(bool holds, const std::string& failure) {
  if (!holds) throw std::runtime_error(failure);
}

inline std::ofstream saved_file(const std::string& name, std::ios::openmode mode) {
  const char* folder = std::getenv("OUT");
  return std::ofstream(folder != nullptr ? folder + ("/" + name) : "/dev/null", mode);
}

// No name needs escaping in JSON.
inline void record(const std::string& what, const Figures& figures) {
  std::ofstream lines = saved_file("figures.jsonl", std::ios::app);
  lines.precision(10);
  lines << R"({"what": ")" << what << '"';
  std::printf("%s\n", what.c_str());
  for (const auto& [name, value] : figures) {
    lines << ", \"" << name << "\": " << value;
    std::printf("  %-40s%14.6g\n", name.c_str(), value);
  }
  lines << "}\n";
}

template <typename Action>
double seconds_of(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace bedgram::test
