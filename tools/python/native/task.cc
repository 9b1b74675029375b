#include "madrigal/tools/python/native/task.h"

#include <ctime>

namespace madrigal::python {
namespace {

// It is read after each step of the loop, so it must be cheap.
Duration CoarseRealTime() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
}

absl::StatusOr<Result> ResultOf(const std::function<Result()>& work) {
  try {
    return work();
  } catch (const Failure& failure) {
    return failure.status;
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory");
  }
}

}  // namespace

bool Runner::Wait(const Task* task, std::optional<uint64_t> arrivals_seen, Duration slice) const {
  const Duration slice_end = CoarseRealTime() + slice;
  const auto has_ended = [&] { return task != nullptr && task->outcome->has_ended; };
  const auto is_over = [&] {
    return has_ended() || (arrivals_seen && *arrivals != *arrivals_seen) ||
           (is_virtual && CoarseRealTime() >= slice_end);
  };
  // A virtual clock would jump to the limit.
  const absl::Status status =
      loop.RunUntil(is_over, is_virtual ? std::nullopt : std::optional(slice));
  if (!absl::IsDeadlineExceeded(status)) Must(status);
  return has_ended();
}

std::shared_ptr<Outcome> Runner::Spawn(std::function<Result()> work) const {
  auto outcome = std::make_shared<Outcome>();
  Must(loop.Spawn([outcome, work = std::move(work)]() mutable {
    absl::StatusOr<Result> result = ResultOf(work);
    work = nullptr;
    outcome->End(std::move(result));
  }));
  return outcome;
}

void Runner::Linger(const Outcome& outcome, Duration limit) const {
  loop.RunUntil([&] { return outcome.has_ended.load(); }, limit).IgnoreError();
}

void BindTask(py::module_& module) {
  ResourceClass<Task>(module, "Task")
      .def("cancel", [](Task& task) { Unlocked([&] { task.Cancel(); }); })
      .def("result", [](const Task& task) {
        if (!task.outcome->has_ended) Refuse("the task has not ended");
        Must(task.outcome->result.status());
        return (*task.outcome->result)();
      });
}

}  // namespace madrigal::python
