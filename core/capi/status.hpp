#pragma once

#include <functional>
#include <string>

namespace bedgram::capi {

// Runs the action, and turns what it throws into a status and this thread's message.
int status_of(const std::function<void()>& action) noexcept;

// Throws an Error of Fault::usage unless it holds.
void require(bool holds, const char* message);

std::string& last_report();

}  // namespace bedgram::capi
