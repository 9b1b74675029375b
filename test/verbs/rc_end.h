// One end of a reliable connection, made of the library's handles.
#pragma once

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/al/verbs.h"
#include "madrigal/ca/fabric.h"

namespace madrigal {

inline void PrintTo(WorkStatus status, std::ostream* out) { *out << ToString(status); }
inline void PrintTo(AsyncEvent event, std::ostream* out) { *out << ToString(event); }
inline void PrintTo(const WorkCompletion& completion, std::ostream* out) {
  *out << "request " << completion.id << " of kind " << int{Raw(completion.kind)} << " on QP "
       << completion.qp_number << ": " << ToString(completion.status) << ", " << completion.length
       << " bytes, immediate " << completion.immediate.value_or(0);
}

namespace testing_support {

inline constexpr MemoryAccess kAllAccess{true, true, true, true};
// For what must come. No test waits that long unless it fails.
inline constexpr Duration kPatience = 60s;

inline void FillWithPattern(ByteSpan bytes, size_t start) {
  uint8_t* const data = bytes.data();
  for (size_t index = 0; index < bytes.size(); ++index)
    data[index] = static_cast<uint8_t>((start + index) % 251);
}

inline bool SameBytes(ByteView one, ByteView other) {
  return one.size() == other.size() &&
         std::equal(one.data(), one.data() + one.size(), other.data());
}

// The port's loop must have no thread of its own.
struct RcEnd {
  // What `options` leaves empty is filled in.
  explicit RcEnd(const Port& on, RcQpOptions options = {}, size_t size = 4096)
      : port(on),
        memory(size),
        cq(options.send_cq.alive() ? options.send_cq
                                   : Must(Cq::Create(on.ca(), {.size = 512, .on_event = Noter()}))),
        mr(Must(Mr::Register(on.pd(), memory, kAllAccess))) {
    options.send_cq = cq;
    options.on_event = Noter();
    qp = Must(RcQp::Create(on.pd(), on.number(), options));
  }
  RcEnd(const RcEnd&) = delete;

  AsyncEventCallback Noter() {
    return [this](AsyncEvent event) { events.push_back(event); };
  }

  ByteSpan At(size_t offset, size_t size) { return ByteSpan(memory).subspan(offset, size); }
  Sge SgeAt(size_t offset, size_t size) { return mr.SgeOf(At(offset, size)); }
  RemoteMemory RemoteAt(size_t offset) const { return mr.RemoteOf(memory.data() + offset); }
  uint64_t& WordAt(size_t offset) { return *reinterpret_cast<uint64_t*>(&memory[offset]); }

  // The address is that of the peer's port, and by default its LID.
  absl::Status ConnectTo(const RcEnd& peer, RcConnectOptions connection = {}) const {
    if (!connection.peer.global) connection.peer.lid = Must(peer.port.Query()).lid;
    connection.peer.qp = peer.qp.number();
    return qp.Connect(connection);
  }

  WorkCompletion Next() const { return Must(cq.Wait(kPatience)); }
  // Posts a request, and returns the status of the next completion.
  WorkStatus Run(const WorkRequest& request, absl::Span<const Sge> sges) const {
    EXPECT_OK(qp.PostSend(request, sges));
    return Next().status;
  }
  bool HasNoCompletion() const {
    WorkCompletion completion;
    return Must(cq.Poll({&completion, 1})) == 0;
  }
  bool Hears(AsyncEvent event) const {
    return port.loop()
        .RunUntil([&] { return std::ranges::count(events, event) > 0; }, kPatience)
        .ok();
  }

  const Port port;
  std::vector<AsyncEvent> events;
  std::vector<uint8_t> memory;
  const Cq cq;
  const Mr mr;
  RcQp qp;
};

}  // namespace testing_support
}  // namespace madrigal
