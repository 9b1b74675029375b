// Work on a fabric's loop. Python waits for it in short slices, and between them it handles signals
// and runs responders.
#pragma once

#include <atomic>
#include <functional>

#include "madrigal/al/loop.h"
#include "madrigal/tools/python/native/interpreter.h"

namespace madrigal::python {

// Holds no Python object, but makes one when it is called with the GIL.
using Result = std::function<py::object()>;

// What the loop's side of a task writes.
struct Outcome {
  void End(absl::StatusOr<Result> value) {
    result = std::move(value);
    has_ended = true;
  }

  absl::StatusOr<Result> result;
  std::atomic<bool> has_ended = false;
};

struct Task : Resource {
  ~Task() { Cancel(); }

  void Cancel() {
    if (!outcome->has_ended && cancel) std::exchange(cancel, nullptr)();
  }

  std::shared_ptr<Outcome> outcome;
  std::function<void()> cancel;
};

struct Runner {
  // Whether the task has ended. It also returns after `slice` of real time, and once the count of
  // arrivals is no longer `arrivals_seen`.
  bool Wait(const Task* task, std::optional<uint64_t> arrivals_seen, Duration slice) const;
  // Runs `work`, which may throw a Failure, as a job. It is dropped before the outcome is told.
  std::shared_ptr<Outcome> Spawn(std::function<Result()> work) const;
  // Gives a job that has been told to stop a moment to return, since it keeps the loop alive.
  void Linger(const Outcome& outcome, Duration limit) const;

  Loop loop;
  bool is_virtual = false;
  // Of requests, at any responder.
  std::shared_ptr<std::atomic<uint64_t>> arrivals = std::make_shared<std::atomic<uint64_t>>(0);
};

inline py::object MakeNone() { return py::none(); }

void BindTask(py::module_& module);

}  // namespace madrigal::python
