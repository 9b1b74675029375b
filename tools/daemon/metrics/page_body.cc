#include "madrigal/tools/daemon/metrics/page_body.h"

#include <zlib.h>

namespace madrigal::daemon {
namespace {

constexpr size_t kPieceBytes = size_t{32} << 10;
// Each line is much like the last, so a small window and little effort lose next to nothing.
constexpr int kWindowBits = 12;
constexpr int kGzipWrapper = 16;
constexpr int kMemoryLevel = 6;

}  // namespace

PageBody::PageBody(Page page, bool is_gzipped) : page_(std::move(page)) {
  if (!is_gzipped) return;
  zipper_ = std::make_unique<z_stream>();
  zip_result_ = deflateInit2(zipper_.get(), Z_BEST_SPEED, Z_DEFLATED, kWindowBits + kGzipWrapper,
                             kMemoryLevel, Z_DEFAULT_STRATEGY);
}

PageBody::~PageBody() {
  if (zipper_ != nullptr) deflateEnd(zipper_.get());
}

void PageBody::Refill() {
  if (taken_ < text_.size() || !has_more_) return;
  text_.clear();
  taken_ = 0;
  has_more_ = page_.Continue(text_, kPieceBytes);
}

std::optional<size_t> PageBody::Read(std::span<char> room) {
  if (zipper_ != nullptr) return Deflate(room);
  Refill();
  const size_t count = text_.copy(room.data(), room.size(), taken_);
  taken_ += count;
  return count;
}

std::optional<size_t> PageBody::Deflate(std::span<char> room) {
  zipper_->next_out = reinterpret_cast<Bytef*>(room.data());
  zipper_->avail_out = static_cast<uInt>(room.size());
  while (zip_result_ == Z_OK && zipper_->avail_out == room.size()) {
    Refill();
    zipper_->next_in = reinterpret_cast<Bytef*>(text_.data() + taken_);
    zipper_->avail_in = static_cast<uInt>(text_.size() - taken_);
    zip_result_ = deflate(zipper_.get(), has_more_ ? Z_NO_FLUSH : Z_FINISH);
    taken_ = text_.size() - zipper_->avail_in;
  }
  if (zip_result_ != Z_OK && zip_result_ != Z_STREAM_END) return std::nullopt;
  return room.size() - zipper_->avail_out;
}

}  // namespace madrigal::daemon
