// What the names of a command's outputs stand for.
#pragma once

#include <string>
#include <vector>

#include <absl/status/status.h>

namespace madrigal::cli {

inline constexpr const char* kStandardOutput = "-";

struct NamedOutput {
  std::string who;  // As an error calls it, such as "--html".
  std::string path;
};

// Whether `file` is the file `log`, or the part of it that rotation leaves.
bool IsPartOf(const std::string& file, const std::string& log);

// "-", or another name for the file or pipe that standard output is.
bool IsStandardOutput(const std::string& path);

// A usage error if two of them would spoil each other. The files need not exist.
absl::Status CheckApart(const std::vector<NamedOutput>& outputs);

}  // namespace madrigal::cli
