// The module's dealings with the interpreter: its lock, its strings and its exceptions.
//
// The library is never given a Python object, and no thread of its own calls Python. So nothing in
// it can wait for the GIL, hide a cycle from the collector, or outlive the interpreter.
#pragma once

#include <pybind11/pybind11.h>
#include <unistd.h>

#include <limits>
#include <memory>

#include <absl/status/statusor.h>
#include <fmt/format.h>

#include "madrigal/al/types.h"

namespace madrigal::python {

namespace py = pybind11;

// Becomes a madrigal.Error. It can be thrown without the GIL.
struct Failure {
  absl::Status status;
};

inline void Must(const absl::Status& status) {
  if (!status.ok()) throw Failure{status};
}

template <typename T>
T Must(absl::StatusOr<T> result) {
  Must(result.status());
  return *std::move(result);
}

[[noreturn]] void Refuse(const std::string& message);

// The exception for a status, or None if it is OK.
py::object ErrorOf(const absl::Status& status);

// Frees the GIL while it lives.
class WithoutGil {
 public:
  WithoutGil() : state_(PyEval_SaveThread()) {}
  WithoutGil(const WithoutGil&) = delete;
  WithoutGil& operator=(const WithoutGil&) = delete;
  ~WithoutGil();

 private:
  PyThreadState* const state_;
};

template <typename Work>
auto Unlocked(Work work) {
  const WithoutGil unlocked;
  return work();
}

// The base of what holds a handle, and so may block when it is dropped.
struct Resource {
  pid_t owner = getpid();
};

struct DropUnlocked {
  template <typename T>
  void operator()(T* resource) const {
    // In a forked child, a thread that no longer exists may hold its locks.
    if (resource->owner == getpid()) Unlocked([&] { delete resource; });
  }
};

template <typename T>
using Owned = std::unique_ptr<T, DropUnlocked>;
template <typename T>
using ResourceClass = py::class_<T, Owned<T>>;

template <typename T, typename... Members>
Owned<T> Own(Members&&... members) {
  return Owned<T>(new T{{}, std::forward<Members>(members)...});
}

// Bytes that are not UTF-8 become escapes such as \xff, so the result can always be printed.
py::str Text(std::string_view bytes);
py::list Texts(const std::vector<std::string>& texts);
py::bytes Bytes(ByteView bytes);
ByteView ViewOf(std::string_view bytes);
Duration DurationOf(double seconds);

template <typename Number>
Number Fit(int64_t value, std::string_view what) {
  constexpr int64_t kMax = std::numeric_limits<Number>::max();
  if (value < 0 || value > kMax)
    Refuse(fmt::format("{} must be from 0 to {}, not {}", what, kMax, value));
  return static_cast<Number>(value);
}

template <typename Range, typename Convert>
py::list ListOf(const Range& range, Convert convert) {
  py::list list;
  for (const auto& each : range) list.append(convert(each));
  return list;
}

void BindErrors(py::module_& module);

}  // namespace madrigal::python
