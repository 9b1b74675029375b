#include "madrigal/test/kernel/wire/local_agent.h"

#include "madrigal/mad/wire/internal/rules.h"
#include "madrigal/mad/wire/smp.h"

namespace madrigal::testing_support {

using namespace internal;

LocalAgent::LocalAgent(Nodes& nodes, PortRef port, const ModuleFile& module)
    : nodes_(nodes), at_(port), module_(module) {
  nodes.Attach(port.node, *this);
  this->port = port.port;
  qp = kSmiQp;
  client = UINT32_MAX;  // No agent of the kernel's has that number.
}

void LocalAgent::Ask(const wire_frame& question) {
  frame_ = question;
  Packet smp = Packet::FromBytes(question.packet.mad);
  // The kernel then looks for a subnet manager among its users.
  if (smp.Get(Header::kAttribute) == SmInfo::kId) return Conclude(WIRE_NOT_MINE);
  smp.Set(Header::kTid, uint64_t{client} << 32)
      .Set(DirectedHeader::kHopPointer, 0)
      .Set(DirectedHeader::kSourceLid, kPermissiveLid)
      .Set(DirectedHeader::kDestinationLid, kPermissiveLid);
  nodes_.network().Transmit(
      at_, {.mad = smp, .source_lid = kPermissiveLid, .destination_lid = kPermissiveLid});
  nodes_.loop().Post(after_question_);
}

// The answer keeps the question's TID, route and hop pointer.
void LocalAgent::Deliver(const Datagram& response) {
  const ByteSpan answer = frame_.packet.mad;
  Write(answer, Header::kMethod, response.mad.Get(Header::kMethod));
  Write(answer, Header::kStatus, response.mad.Get(Header::kStatus));
  std::ranges::copy(SmpData(ByteView(response.mad.bytes)), SmpData(answer).begin());
  after_answer_.Cancel();
  Conclude(WIRE_ANSWERED);
}

void LocalAgent::Conclude(wire_verdict verdict) {
  frame_.value = verdict;
  module_.Write(frame_);
}

}  // namespace madrigal::testing_support
