// A queue pair that answers each request as the recording's was answered.
#pragma once

#include "madrigal/ca/recording/cue_queue.h"
#include "madrigal/ca/recording/recording.h"

namespace madrigal::recording {

// `began` stands for the moment at which the recording's AL was opened.
absl::StatusOr<std::unique_ptr<internal::DatagramChannel>> OpenReplayChannel(
    std::shared_ptr<CueQueue> cues, RecordedQp& recording, Instant began);

}  // namespace madrigal::recording
