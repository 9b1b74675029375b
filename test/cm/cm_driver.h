// Plays a program on a host's connection manager, ours or the kernel's, with made-up QPs.
#pragma once

#include <deque>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/ca/port.h"
#include "madrigal/mad/cm/service/cm_source.h"

namespace madrigal::testing_support {

class CmDriver : private internal::CmListener {
 public:
  using Kind = internal::CmEvent::Kind;

  explicit CmDriver(const Port& port) : port_(port), gid_(Must(port.Query()).gid()) {
    const internal::EventLoop::Guard guard(loop());
    cm_ = Must(OpenCmOf(internal::ObjectOf<internal::CaObject>(port.ca()), *this));
  }
  CmDriver(const CmDriver&) = delete;
  ~CmDriver() {
    const internal::EventLoop::Guard guard(loop());
    cm_.reset();
  }

  internal::CmAddress AddressOf(uint16_t service_port) const {
    return {internal::CmAddress::Family::kGid, gid_,
            ServiceIdOf(internal::PortSpace::kTcp, service_port)};
  }

  void Bind(internal::CmId id, const internal::CmBind& bind) {
    const internal::EventLoop::Guard guard(loop());
    EXPECT_EQ(cm_->Bind(id, bind).status, 0);
  }
  void Listen(uint16_t service_port) {
    Bind(++last_id_, {AddressOf(service_port), /*listens=*/true});
  }

  void Do(internal::CmId id, const internal::CmStep& step) {
    const internal::EventLoop::Guard guard(loop());
    cm_->Do(id, step);
  }

  // Returns once the REQ has been sent.
  internal::CmId Connect(const internal::CmAddress& peer, const internal::CmOffer& offer) {
    const internal::CmId id = ++last_id_;
    Do(id, internal::cm_step::ResolveAddress{.destination = peer, .port = port_.number()});
    Next(Kind::kAddressResolved);
    Do(id, internal::cm_step::ResolveRoute());
    Next(Kind::kRouteResolved);
    Do(id, internal::cm_step::Connect{offer});
    return id;
  }

  // It passes over the ends of timewaits, unless it is to wait for one. Throws if another comes.
  internal::CmEvent Next(Kind kind, int32_t status = 0) {
    internal::CmEvent event;
    do {
      if (!port_.loop().RunUntil([this] { return !events_.empty(); }, 60s).ok())
        throw std::runtime_error(fmt::format("no event of kind {} has come", Raw(kind)));
      const internal::EventLoop::Guard guard(loop());
      event = std::move(events_.front());
      events_.pop_front();
    } while (event.kind == Kind::kTimewaitExit && kind != event.kind);
    if (event.kind != kind || event.status != status) {
      throw std::runtime_error(fmt::format("event {} with status {} ({}) has come, not {} with {}",
                                           Raw(event.kind), event.status, event.cause, Raw(kind),
                                           status));
    }
    return event;
  }

 private:
  internal::EventLoop& loop() const { return internal::HandleAccess::LoopOf(port_.loop()); }
  void OnCmEvent(internal::CmEvent event) override { events_.push_back(std::move(event)); }

  const Port port_;
  const Gid gid_;
  std::unique_ptr<internal::Cm> cm_;
  internal::CmId last_id_ = 0;
  std::deque<internal::CmEvent> events_;
};

}  // namespace madrigal::testing_support
