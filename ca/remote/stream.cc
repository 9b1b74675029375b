#include "madrigal/ca/remote/stream.h"

#include <sys/socket.h>

#include "madrigal/al/internal/status.h"

namespace madrigal::remote {
namespace {

using namespace internal;

constexpr size_t kReadSize = size_t{32} << 10;
// A buffer that one long message has grown beyond this is given back when it is empty.
constexpr size_t kKeptBytesMax = size_t{1} << 20;

}  // namespace

absl::StatusOr<std::unique_ptr<Stream>> Stream::Open(EventLoop& loop, Descriptor socket,
                                                     absl::AnyInvocable<void()> on_ready) {
  auto stream = std::make_unique<Stream>(loop, std::move(socket), std::move(on_ready));
  RETURN_IF_ERROR(loop.Watch(stream->descriptor(), stream->ready_));
  return stream;
}

Stream::Stream(EventLoop& loop, Descriptor socket, absl::AnyInvocable<void()> on_ready)
    : loop_(loop), socket_(std::move(socket)), on_ready_(std::move(on_ready)) {}

Stream::~Stream() {
  Flush();
  loop_.Unwatch(descriptor());
}

void Stream::OnReady() {
  if (awaits_room_) Flush();
  on_ready_();
}

void Stream::Flush() {
  while (queued_bytes() > 0) {
    const ssize_t count =
        send(descriptor(), &output_[written_], queued_bytes(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (count < 0 && (errno == EAGAIN || errno == EINTR)) break;
    if (count < 0) shutdown(descriptor(), SHUT_RDWR);
    written_ += count >= 0 ? static_cast<size_t>(count) : queued_bytes();
  }
  if (written_ >= queued_bytes()) {
    output_.erase(output_.begin(),
                  output_.begin() + static_cast<ptrdiff_t>(std::exchange(written_, 0)));
    if (output_.empty() && output_.capacity() > kKeptBytesMax) output_.shrink_to_fit();
  }
  if (awaits_room_ == output_.empty()) {
    awaits_room_ = !output_.empty();
    loop_.WatchForRoom(descriptor(), awaits_room_);
  }
}

void Stream::FlushWithFile(int file) {
  iovec first_byte{&output_[written_], 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(file))> control{};
  msghdr message{.msg_iov = &first_byte,
                 .msg_iovlen = 1,
                 .msg_control = control.data(),
                 .msg_controllen = control.size()};
  cmsghdr* const header = CMSG_FIRSTHDR(&message);
  header->cmsg_len = CMSG_LEN(sizeof(file));
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(header), &file, sizeof(file));
  // A peer that has let its socket fill up gets the frame without the file.
  if (sendmsg(descriptor(), &message, MSG_DONTWAIT | MSG_NOSIGNAL) == 1) ++written_;
  Flush();
}

absl::Status Stream::Fill() {
  if (taken_ > 0) {
    std::memmove(input_.data(), input_.data() + taken_, filled_ - taken_);
    filled_ -= std::exchange(taken_, 0);
  }
  if (filled_ == 0 && input_.size() > kKeptBytesMax) input_ = std::vector<uint8_t>();
  input_.resize(std::max(input_.size(), filled_ + kReadSize));
  const ssize_t count = recv(descriptor(), &input_[filled_], kReadSize, MSG_DONTWAIT);
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return absl::OkStatus();
  if (count <= 0) return absl::UnavailableError("it closed the connection");
  filled_ += static_cast<size_t>(count);
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Frame>> Stream::Next(size_t message_bytes_max) {
  const ByteView waiting = ByteView(input_).subspan(taken_, filled_ - taken_);
  const std::optional<FrameHeader> header = Decode<FrameHeader>(waiting);
  if (!header) return std::nullopt;
  if (header->size > message_bytes_max) {
    return Error(Code::kInvalidArgument, "it sent a message of {} bytes, where the limit is {}",
                 header->size, message_bytes_max);
  }
  if (waiting.size() - FrameHeader::kSize < header->size) return std::nullopt;
  taken_ += FrameHeader::kSize + header->size;
  return Frame{header->type, header->call, waiting.subspan(FrameHeader::kSize, header->size)};
}

}  // namespace madrigal::remote
