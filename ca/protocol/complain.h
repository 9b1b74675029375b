#pragma once

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <string>

namespace madrigal::remote {

// A stock program can only show an errno, so the library that it has loaded writes the cause to
// standard error, once in a row.
inline void Complain(const char* library, const std::string& text) {
  static std::atomic<size_t> latest = 0;
  const int error_number = errno;
  const size_t hash = std::hash<std::string>()(text);
  if (latest.exchange(hash) != hash)
    std::fprintf(stderr, "madrigal's %s: %s\n", library, text.c_str());
  errno = error_number;
}

}  // namespace madrigal::remote
