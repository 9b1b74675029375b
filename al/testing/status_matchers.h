// Checks on absl::Status and absl::StatusOr, and small things that every test wants.
#pragma once

#include <chrono>
#include <fstream>
#include <stdexcept>

#include <absl/status/statusor.h>
#include <gtest/gtest.h>

namespace madrigal {

using namespace std::chrono_literals;
using absl::StatusCode;

inline absl::Status StatusOf(const absl::Status& status) { return status; }
template <typename T>
absl::Status StatusOf(const absl::StatusOr<T>& result) {
  return result.status();
}

inline testing::AssertionResult Contains(std::string_view text, std::string_view part) {
  if (text.find(part) != std::string_view::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "'" << part << "' is not in: " << text;
}

inline testing::AssertionResult HasCode(const absl::Status& status, StatusCode code,
                                        std::string_view message_part = "") {
  if (status.code() == code) return Contains(std::string(status.message()), message_part);
  return testing::AssertionFailure() << "got " << status << ", expected " << code;
}

// The value, or an exception that fails the test with the error.
template <typename T>
T Must(absl::StatusOr<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().ToString());
  return *std::move(result);
}

// Writes a file in the test's own folder and returns its path.
inline std::string WriteTestFile(const std::string& name, std::string_view bytes) {
  const char* folder = std::getenv("TEST_TMPDIR");
  std::string path = (folder != nullptr ? std::string(folder) + "/" : testing::TempDir()) + name;
  std::ofstream(path, std::ios::binary) << bytes;
  return path;
}

}  // namespace madrigal

#define EXPECT_OK(...) \
  EXPECT_TRUE(::madrigal::HasCode(::madrigal::StatusOf(__VA_ARGS__), ::absl::StatusCode::kOk))
#define ASSERT_OK(...) \
  ASSERT_TRUE(::madrigal::HasCode(::madrigal::StatusOf(__VA_ARGS__), ::absl::StatusCode::kOk))
#define EXPECT_ERROR(result, code, ...)                         \
  EXPECT_TRUE(::madrigal::HasCode(::madrigal::StatusOf(result), \
                                  ::absl::StatusCode::code __VA_OPT__(, ) __VA_ARGS__))
