// A client that speaks the daemon's protocol directly, with none of the library's good manners.
#pragma once

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/ca/encoding/conversions.h"
#include "madrigal/ca/protocol/socket_path.h"
#include "madrigal/ca/remote/stream.h"

namespace madrigal::testing_support {

class RawClient {
 public:
  static constexpr remote::ObjectId kCa = 1;
  static constexpr remote::ObjectId kSmi = 2;
  static constexpr remote::ObjectId kGsi = 3;

  explicit RawClient(const std::string& socket) : socket_(remote::ConnectTo(socket)) {
    const timeval timeout{.tv_sec = 30};
    setsockopt(socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof(timeout));
  }

  void OpenAgents(const std::string& from = "") {
    Must(Call(remote::Hello{.from = from}));
    Must(Call(remote::OpenCa{kCa, "sim0"}));
    Must(Call(remote::OpenAgent{kSmi, kCa, 1, QpType::kSmi}));
    Must(Call(remote::OpenAgent{kGsi, kCa, 1, QpType::kGsi, /*reassembles=*/true}));
  }

  // False once the daemon has hung up.
  bool Write(ByteView bytes) const {
    return send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL) == std::ssize(bytes);
  }
  template <typename Message>
  bool Tell(const Message& message, uint32_t call = 0) const {
    std::vector<uint8_t> frame;
    remote::AppendFrame(frame, message, call);
    return Write(frame);
  }

  template <typename Request>
  absl::StatusOr<typename Request::Answer> Call(const Request& request) {
    Tell(request, 1);
    const auto reply = Await<remote::Reply<typename Request::Answer>>();
    if (!reply) return absl::AbortedError("the daemon hung up");
    if (!reply->answer) return remote::ToStatus(reply->outcome);
    return *reply->answer;
  }

  template <typename Request>
  internal::Descriptor CallForFile(const Request& request) {
    Tell(request, 1);
    pollfd watched{socket_.get(), POLLIN, 0};
    poll(&watched, 1, 30'000);
    internal::Descriptor file;
    std::vector<uint8_t> header(remote::FrameHeader::kSize);
    // The file comes with the first byte.
    if (remote::ReceiveWithFile(socket_.get(), ByteSpan(header).first(1), &file) != 1 ||
        !file.valid() || !Read(header.size() - 1))
      throw std::runtime_error("no file came");
    std::ranges::copy(bytes_, header.begin() + 1);
    Read(remote::Decode<remote::FrameHeader>(header)->size);
    return file;
  }
  int descriptor() const { return socket_.get(); }

  // Passes over other frames. Nothing if the daemon hangs up first.
  template <typename Message>
  std::optional<Message> Await() {
    while (Read(remote::FrameHeader::kSize)) {
      const auto header = *remote::Decode<remote::FrameHeader>(bytes_);
      if (Read(header.size) && header.type == Message::kType)
        return remote::Decode<Message>(bytes_);
    }
    return std::nullopt;
  }

 private:
  bool Read(size_t size) {
    bytes_.resize(size);
    const ssize_t count = recv(socket_.get(), bytes_.data(), size, MSG_WAITALL);
    if (count < 0 && errno == EAGAIN) throw std::runtime_error("the daemon is silent");
    return count == std::ssize(bytes_);
  }

  internal::Descriptor socket_;
  std::vector<uint8_t> bytes_;
};

}  // namespace madrigal::testing_support
