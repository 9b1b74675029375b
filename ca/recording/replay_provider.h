// The adapters of a recording.
#pragma once

#include "madrigal/al/internal/event_loop.h"
#include "madrigal/ca/recording/recording.h"

namespace madrigal::recording {

// `attachment` is one of the recording's.
std::unique_ptr<internal::Provider> MakeReplayProvider(internal::EventLoop& loop,
                                                       std::shared_ptr<Recording> recording,
                                                       RecordedAttachment& attachment);

}  // namespace madrigal::recording
