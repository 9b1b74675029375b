// Makes the connection manager's messages with the values that Linux's RDMA CM gives them, and
// reads from them how a QP is to be connected.
#pragma once

#include "madrigal/mad/cm/provider/cm.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::internal {

template <typename Message>
Packet CmPacket(const Message& message, uint64_t tid) {
  Packet packet;
  std::ranges::copy(message.bytes, &packet.bytes[kCommonHeaderSize]);
  return packet.Set(Header::kBaseVersion, kBaseVersion)
      .Set(Header::kClass, ManagementClass::kCommunication)
      .Set(Header::kClassVersion, UsualClassVersion(ManagementClass::kCommunication))
      .Set(Header::kMethod, Method::kSend)
      .Set(Header::kTid, tid)
      .Set(Header::kAttribute, Message::kId);
}

template <typename Message>
Message CmMessageIn(const Packet& packet) {
  return Message::FromBytes(ByteView(packet.bytes).subspan(kCommonHeaderSize));
}

template <typename Message>
ByteView PrivateDataOf(const Message& message) {
  return FieldBytes(message.bytes, Message::kPrivateData);
}

// It keeps what fits.
template <typename Message>
Message WithPrivateData(Message message, ByteView data) {
  const size_t size = std::min(data.size(), PrivateDataOf(message).size());
  std::ranges::copy(data.first(size), &message.bytes[Message::kPrivateData.bit / 8]);
  return message;
}

// How long Linux waits for a timeout's code. It counts 256 times 4.096 us as 1 ms.
Duration CmWaitOf(uint8_t code);

// The engine adds the communication IDs and the adapter's GUID.
CmReq MakeReq(const PathRecord& path, uint64_t service, const CmOffer& offer, uint32_t psn);
CmRep MakeRep(const CmOffer& offer, uint32_t psn);
CmRej MakeRej(RejectReason reason, ByteView private_data = {});

// What a node answers when it knows neither the service nor the connection. Most messages get
// silence.
std::optional<Packet> AnswerToStranger(const Packet& packet);

// From the receiver of the REQ to its sender.
PathRecord ReversePathOf(const CmReq& req);
// Of the QP1 at the path's far end. `lmc` is the local port's.
Address AddressAlong(const PathRecord& path, uint8_t lmc);

// `psn` is the one in the REP to come.
CmQpSettings PassiveSettings(const CmReq& req, const Address& peer, uint32_t psn);
CmQpSettings ActiveSettings(const CmReq& req, const CmRep& rep, const Address& peer);

}  // namespace madrigal::internal
