// Descriptors 0 to 2, when they are closed or nobody reads them.
#pragma once

#include <cstdint>
#include <string_view>

namespace madrigal::cli {

// Keeps a file that is opened later from taking the number of a closed one. Reading and writing it
// still fail, also in a program that this one runs.
void ReserveStandardDescriptors();

// Any thread may call it.
void WriteToStandardError(std::string_view lines);

// From now on neither that nor the text trace waits for the reader. Call it before any thread is
// started.
void QueueStandardError();
// Gives what is queued a last chance. It happens at exit too.
void DrainStandardError();
uint64_t StandardErrorLinesDropped();

}  // namespace madrigal::cli
