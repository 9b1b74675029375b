// Tells of a trace file that can no longer be written, before StopRecording() does.
#pragma once

#include <absl/functional/any_invocable.h>
#include <absl/status/status.h>

namespace madrigal::trace {

// Why the current recording has stopped, if it has.
absl::Status RecordingFailure();

// `listener` is called once, when the current recording stops, or at once if it has. That may be on
// any thread, and it must not trace. It replaces the one before.
void OnRecordingFailure(absl::AnyInvocable<void(const absl::Status&)> listener);

}  // namespace madrigal::trace
