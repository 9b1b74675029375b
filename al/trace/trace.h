// Switches tracing on and off for the whole process. Any thread may call these at any time. They
// wait for nothing but the output.
//
// The environment variable MADRIGAL_TRACE holds the first selection.
#pragma once

#include <cstdint>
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

struct RecordingOptions {
  // As for Select(). The MADs, and all else that running it again needs, come with mad:event.
  std::string selection = "all:reference";
  // For PATH and PATH.1 together. When PATH has half of it, it replaces PATH.1 and begins anew.
  uint64_t bytes_max = uint64_t{512} << 20;
  // M_Keys and the like are zeroed unless this is set. A file that keeps them is its owner's alone.
  bool keep_keys = false;
};

// Sends the records to a binary file instead, for 'madrigal replay' and the fabric "replay:PATH".
// To be run again, a recording must begin before its AL is opened. It ends at exit if not before.
absl::Status StartRecording(const std::string& path, const RecordingOptions& options = {});
// Selects nothing and closes the file. Fails if any of it could not be written.
absl::Status StopRecording();

// Writes what has been recorded. That also happens when a loop goes idle, when a thread's ring is
// half full, and at exit.
void Flush();

}  // namespace madrigal::trace
