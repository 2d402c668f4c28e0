#pragma once

#include "cpu/backend.hpp"
#include "cpu/dispatch.hpp"

namespace bedgram::test {

// The CPU back end, for a test to change a part of.
class WrappedBackend : public Backend {
 public:
  explicit WrappedBackend(Team& team) : real_(cpu::make_backend(cpu::chosen_kernel(), team)) {}

  [[nodiscard]] DeviceUse describe() const override { return real_->describe(); }

  [[nodiscard]] Arithmetic arithmetic() const override { return real_->arithmetic(); }

  std::size_t accept(const Work& work) override { return real_->accept(work); }

  [[nodiscard]] std::size_t working_bytes(std::size_t side) const override {
    return real_->working_bytes(side);
  }

  void load(std::size_t side) override { real_->load(side); }

  [[nodiscard]] bool fills_meanwhile() const override { return real_->fills_meanwhile(); }

  [[nodiscard]] std::size_t tile_side() const override { return real_->tile_side(); }

  void submit(Order order) override { real_->submit(std::move(order)); }

  Outcome collect(const std::function<void(double)>& on_progress) override {
    return real_->collect(on_progress);
  }

  void abandon() override { real_->abandon(); }

 private:
  std::unique_ptr<Backend> real_;
};

}  // namespace bedgram::test
