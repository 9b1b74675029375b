// Switches tracing on and off for the whole process. Any thread may call these at any time.
//
// The environment variable MADRIGAL_TRACE holds the first selection.
#pragma once

#include <string>
#include <string_view>

#include <absl/functional/any_invocable.h>
#include <absl/status/status.h>

namespace madrigal::trace {

// Replaces the selection: "mad,smi", "all", "all:error,mad:call", or "" for none.
//
// The components are al, pnp, mad, smi and ca. Each level includes those before it: error, event,
// call (entry and exit; the default) and reference (every change of an object's count).
absl::Status Select(std::string_view selection);

// Sends the lines to `output` instead of standard error, or back there if it is empty. `output`
// gets whole lines, on any thread but one at a time, and must not call the library.
void SetOutput(absl::AnyInvocable<void(std::string_view lines)> output);

// Prints what has been recorded. That also happens when a loop goes idle, when a thread's ring is
// half full, and at exit.
void Flush();

}  // namespace madrigal::trace
