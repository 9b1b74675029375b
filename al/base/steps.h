// Long work that can pause, so that a loop can do other things between its parts.
//
//   Steps Visit(Items& items) {
//     for (Item& item : items) {
//       Touch(item);
//       co_yield 1;  // The cost of the step. `co_yield Other()` takes all of another's steps.
//     }
//   }
#pragma once

#include <coroutine>
#include <cstdint>
#include <exception>
#include <memory>
#include <utility>

namespace madrigal::internal {

// Destroying it abandons the work. A cost is counted and not timed, so that a seed fixes a run.
class [[nodiscard]] Steps {
 public:
  // One unit of cost is about a read from memory, so this much takes a few milliseconds.
  static constexpr size_t kSliceCost = 100'000;

  // NOLINTBEGIN(readability-identifier-naming): the language chooses these names.
  struct promise_type {
    Steps get_return_object() { return Steps(Handle::from_promise(*this)); }
    static std::suspend_always initial_suspend() { return {}; }
    static std::suspend_always final_suspend() noexcept { return {}; }
    static void return_void() {}
    static void unhandled_exception() { std::terminate(); }
    std::suspend_always yield_value(size_t step_cost) {
      cost = step_cost;
      return {};
    }
    std::suspend_always yield_value(Steps&& steps) {
      inner = std::make_unique<Steps>(std::move(steps));
      return {};
    }

    size_t cost = 0;
    std::unique_ptr<Steps> inner;
  };
  // NOLINTEND(readability-identifier-naming)

  Steps() = default;
  Steps(Steps&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Steps& operator=(Steps other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Steps() {
    if (handle_) handle_.destroy();
  }

  bool done() const { return !handle_ || handle_.done(); }

  // Each step that is begun is finished, so the cost may go past the budget.
  void RunSlice(size_t budget = kSliceCost) {
    for (size_t spent = 0; spent < budget && !done();) spent += TakeStep();
  }
  void RunToEnd() { RunSlice(SIZE_MAX); }

 private:
  using Handle = std::coroutine_handle<promise_type>;

  explicit Steps(Handle handle) : handle_(handle) {}

  size_t TakeStep() {
    promise_type& promise = handle_.promise();
    if (promise.inner != nullptr && !promise.inner->done()) return promise.inner->TakeStep();
    promise.inner.reset();
    handle_.resume();
    return std::exchange(promise.cost, 0);
  }

  Handle handle_;
};

}  // namespace madrigal::internal
