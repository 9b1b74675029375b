// Both halves of rping, made of the library's handles. The client offers a text and then an empty
// buffer; the server reads the first, writes it into the second, and answers after each.
#pragma once

#include <endian.h>

#include "madrigal/mad/cm/connection.h"
#include "madrigal/test/verbs/rc_end.h"

namespace madrigal::testing_support {

class RpingPeer {
 public:
  static constexpr uint32_t kTextSize = 3000;  // For rping's -S.

  explicit RpingPeer(const Port& port) : end_(port, {}, kCopy + kTextSize) { AwaitMessage(); }

  // Returns each text as it has come back.
  std::vector<std::string> RunClient(const PeerAddress& server,
                                     const std::vector<std::string>& texts) {
    const RcConnection connection = Must(RcConnection::Connect(end_.qp, server));
    std::vector<std::string> copies;
    for (const std::string& text : texts) {
      *std::ranges::copy(text, end_.At(kText, kTextSize).begin()).out = 0;
      for (const size_t buffer : {kText, kCopy}) {
        const RemoteMemory place = end_.RemoteAt(buffer);
        OfferAt(kSent) = {htobe64(place.address), htobe32(place.key), htobe32(kTextSize)};
        Do({}, kSent, sizeof(Offer));
        TakeMessage();
      }
      copies.emplace_back(reinterpret_cast<const char*>(&end_.memory[kCopy]));
    }
    return copies;
  }

  // Returns the texts, once the client has disconnected.
  std::vector<std::string> RunServer(const Listener& listener, int count) {
    bool has_ended = false;
    const RcConnection connection =
        Must(Must(listener.WaitForRequest(kPatience))
                 .Accept(end_.qp, {.on_disconnected = [&](const auto&) { has_ended = true; }}));
    std::vector<std::string> texts;
    while (std::ssize(texts) < count) {
      for (const WorkKind kind : {WorkKind::kRead, WorkKind::kWrite}) {
        const Offer offer = TakeMessage();
        Do({.kind = kind, .remote = {be64toh(offer.address), be32toh(offer.key)}}, kText,
           kTextSize);
        Do({}, kSent, sizeof(Offer));
      }
      texts.emplace_back(reinterpret_cast<const char*>(&end_.memory[kText]));
    }
    EXPECT_OK(end_.port.loop().RunUntil([&] { return has_ended; }, kPatience));
    return texts;
  }

  // What rping's client sends first.
  static std::string FirstText() {
    std::string text = "rdma-ping-0: ";
    for (int index = 0; text.size() + 1 < kTextSize; ++index)
      text += static_cast<char>('A' + index % ('z' - 'A' + 1));
    return text;
  }

 private:
  struct Offer {
    uint64_t address;
    uint32_t key;
    uint32_t size;
  };
  static constexpr size_t kSent = 0;
  static constexpr size_t kReceived = 16;
  static constexpr size_t kText = 32;
  static constexpr size_t kCopy = kText + kTextSize;

  Offer& OfferAt(size_t offset) { return *reinterpret_cast<Offer*>(&end_.memory[offset]); }
  void AwaitMessage() { EXPECT_OK(end_.qp.PostReceive(0, {end_.SgeAt(kReceived, sizeof(Offer))})); }

  // The peer's next message may overtake the completion of this end's send.
  void TakeCompletion() {
    const WorkCompletion completion = end_.Next();
    if (completion.kind == WorkKind::kReceive) has_message_ = completion.ok();
    if (completion.kind != WorkKind::kReceive) is_done_ = true;
  }
  void Do(const WorkRequest& request, size_t offset, size_t size) {
    EXPECT_OK(end_.qp.PostSend(request, {end_.SgeAt(offset, size)}));
    for (is_done_ = false; !is_done_;) TakeCompletion();
  }
  Offer TakeMessage() {
    while (!std::exchange(has_message_, false)) TakeCompletion();
    const Offer offer = OfferAt(kReceived);
    AwaitMessage();
    return offer;
  }

  RcEnd end_;
  bool has_message_ = false;
  bool is_done_ = false;
};

}  // namespace madrigal::testing_support
