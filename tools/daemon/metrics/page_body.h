// The bytes of one response, which are made only as the client takes them.
#pragma once

#include <memory>
#include <optional>
#include <span>

#include "madrigal/tools/daemon/metrics/page.h"

struct z_stream_s;  // NOLINT(readability-identifier-naming): zlib's.

namespace madrigal::daemon {

class PageBody {
 public:
  PageBody(Page page, bool is_gzipped);
  PageBody(const PageBody&) = delete;
  PageBody& operator=(const PageBody&) = delete;
  ~PageBody();

  // Returns how much of `room` it has filled, which is 0 only at the end. Nothing if zlib fails.
  std::optional<size_t> Read(std::span<char> room);

 private:
  void Refill();
  std::optional<size_t> Deflate(std::span<char> room);

  Page page_;
  bool has_more_ = true;
  std::string text_;
  size_t taken_ = 0;
  std::unique_ptr<z_stream_s> zipper_;  // Null for plain text.
  int zip_result_ = 0;
};

}  // namespace madrigal::daemon
