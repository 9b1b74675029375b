#include "madrigal/ca/rdma/cm/library_cm.h"

#include <fcntl.h>

#include <unordered_map>

#include "madrigal/al/base/status.h"
#include "madrigal/al/trace/internal/point.h"
#include "madrigal/ca/rdma/cm/library_events.h"
#include "madrigal/ca/rdma/cm/local_addresses.h"
#include "madrigal/mad/cm/provider/socket_address.h"
#include "madrigal/mad/wire/internal/p_keys.h"

namespace madrigal::internal {

#ifdef MADRIGAL_HAS_LIBRDMACM

namespace {

constexpr int kResolveTimeoutMs = 5000;

rdma_conn_param ParametersOf(const CmOffer& offer, ByteView data) {
  return {.private_data = data.empty() ? nullptr : data.data(),
          .private_data_len = static_cast<uint8_t>(data.size()),
          .responder_resources = offer.responder_resources,
          .initiator_depth = offer.initiator_depth,
          .flow_control = offer.flow_control,
          .retry_count = offer.retries,
          .rnr_retry_count = offer.rnr_retries,
          .srq = offer.has_srq,
          .qp_num = offer.qp};
}

// On Ethernet the kernel finds routes only for IP addresses, so those stand in for GIDs.
class LibraryCm final : public Cm {
 public:
  LibraryCm(const Librdmacm& library, rdma_event_channel& channel, EventLoop& loop, Device& device,
            CmListener& listener)
      : library_(library), channel_(channel), loop_(loop), device_(device), listener_(listener) {}

  ~LibraryCm() override {
    ends_.clear();
    loop_.Unwatch(channel_.fd);
    library_.destroy_event_channel(&channel_);
  }

  absl::Status Open() {
    ASSIGN_OR_RETURN(adapter_, device_.Query());
    if (fcntl(channel_.fd, F_SETFL, O_NONBLOCK) != 0)
      return SystemError(errno, "cannot use librdmacm's event channel");
    return loop_.Watch(channel_.fd, read_events_);
  }

  CmEvent Bind(CmId id, const CmBind& bind) override {
    TRACE_CALL(kCa);
    End& end = EndOf(id);
    int error = BindAll(end, bind.address);
    for (const KernelId& each : end.ids) {
      if (error == 0 && bind.listens && library_.listen(each.get(), 0) != 0) error = errno;
    }
    if (error == 0) return KnownOf(*end.ids.front());
    return {.kind = CmEvent::Kind::kAddressError,
            .status = -error,
            .cause = error == ENODEV ? "the port has no IP address" : ""};
  }

  void Do(CmId id, const CmStep& step) override {
    TRACE_CALL(kCa);
    if (std::holds_alternative<cm_step::Destroy>(step)) return static_cast<void>(ends_.erase(id));
    if (const auto* resolve = std::get_if<cm_step::ResolveAddress>(&step))
      return ResolveAddress(EndOf(id), *resolve);
    const auto end = ends_.find(id);
    if (end == ends_.end() || end->second.ids.empty()) return;
    if (std::visit([&](const auto& each) { return this->Take(end->second, each); }, step) == 0)
      return;
    const bool was_route = std::holds_alternative<cm_step::ResolveRoute>(step);
    if (!std::holds_alternative<cm_step::Disconnect>(step))
      Tell(id, was_route ? CmEvent::Kind::kRouteError : CmEvent::Kind::kConnectError, errno);
  }

 private:
  using KernelId = std::unique_ptr<rdma_cm_id, decltype(&rdma_destroy_id)>;
  struct End {
    CmId id = 0;
    std::vector<KernelId> ids;  // A listener on Ethernet has one for each address.
    bool stands_for_gid = false;
  };

  End& EndOf(CmId id) { return ends_.try_emplace(id, End{.id = id}).first->second; }

  void Tell(CmId id, CmEvent::Kind kind, int error, std::string cause = {}) {
    listener_.OnCmEvent({.kind = kind, .id = id, .status = -error, .cause = std::move(cause)});
  }

  // Adds a kernel's ID that is bound to the address. Returns an error number, which is ENODEV if
  // the address is not of that port and partition.
  int AddBound(End& end, const CmAddress& address, PortNumber port,
               std::optional<uint16_t> p_key = {}) {
    rdma_cm_id* made = nullptr;
    if (library_.create_id(&channel_, &made, &end, RDMA_PS_TCP) != 0) return errno;
    KernelId id(made, library_.destroy_id);
    sockaddr_storage storage = SocketAddressOf(address, p_key.value_or(kDefaultPKey));
    if (library_.bind_addr(made, AsSockaddr(storage)) != 0) return errno;
    if (made->verbs == nullptr || adapter_.name != made->verbs->device->name ||
        made->port_num != port ||
        (p_key && !InSamePartition(*p_key, KnownOf(*made).path.Get(PathRecord::kPKey)))) {
      return ENODEV;
    }
    end.ids.push_back(std::move(id));
    return 0;
  }

  // The kernel alone knows which adapter an address belongs to, and tells when it is bound.
  int BindAll(End& end, const CmAddress& gid) {
    adapter_ = device_.Query().value_or(adapter_);
    const auto port = std::ranges::find(adapter_.ports, gid.host, &PortAttributes::gid);
    if (port == adapter_.ports.end()) return EINVAL;
    if (port->link_layer == LinkLayer::kInfiniBand) return AddBound(end, gid, port->number);
    end.stands_for_gid = true;
    uint64_t service = gid.service;
    for (CmAddress address : LocalAddresses()) {
      End probe;
      if (AddBound(probe, address, port->number) != 0) continue;
      address.service = service;
      if (const int error = AddBound(end, address, port->number)) return error;
      service = KnownOf(*end.ids.back()).source.service;
    }
    return end.ids.empty() ? ENODEV : 0;
  }

  void ResolveAddress(End& end, const cm_step::ResolveAddress& step) {
    CmAddress destination = step.destination;
    if (!destination.is_ip()) adapter_ = device_.Query().value_or(adapter_);
    const PortAttributes* const port = adapter_.FindPort(step.port);
    if (port == nullptr) return Tell(end.id, CmEvent::Kind::kAddressError, EINVAL);
    end.stands_for_gid = !destination.is_ip() && port->link_layer == LinkLayer::kEthernet;
    if (end.stands_for_gid) destination = IpAddressOfGid(destination);
    const std::vector<CmAddress> sources =
        destination.is_ip() ? LocalAddresses(destination)
                            : std::vector{CmAddress{destination.family, port->gid(),
                                                    ServiceIdOf(PortSpace::kTcp, 0)}};
    const auto source = std::ranges::find_if(sources, [&](const CmAddress& each) {
      return AddBound(end, each, step.port, step.p_key) == 0;
    });
    if (source == sources.end()) {
      return Tell(end.id, CmEvent::Kind::kAddressError, EADDRNOTAVAIL,
                  fmt::format("{} port {} has no address of that kind with P_Key {:#06x}",
                              adapter_.name, step.port, step.p_key));
    }
    destination.scope = source->scope;
    sockaddr_storage storage = SocketAddressOf(destination, step.p_key);
    if (library_.resolve_addr(end.ids[0].get(), nullptr, AsSockaddr(storage), kResolveTimeoutMs) !=
        0)
      Tell(end.id, CmEvent::Kind::kAddressError, errno);
  }

  // Each returns what librdmacm does.
  int Take(End& end, const cm_step::ResolveRoute& /*step*/) const {
    return library_.resolve_route(end.ids[0].get(), kResolveTimeoutMs);
  }
  int Take(End& end, const cm_step::Connect& step) const {
    const ByteView data = step.offer.private_data;
    const size_t own_header = end.stands_for_gid ? std::min(CmIpHeader::kSize, data.size()) : 0;
    rdma_conn_param parameters = ParametersOf(step.offer, data.subspan(own_header));
    return library_.connect(end.ids[0].get(), &parameters);
  }
  int Take(End& end, const cm_step::Accept& step) const {
    rdma_conn_param parameters = ParametersOf(step.offer, step.offer.private_data);
    return library_.accept(end.ids[0].get(), &parameters);
  }
  int Take(End& end, const cm_step::Establish& /*step*/) const {
    return library_.establish(end.ids[0].get());
  }
  int Take(End& end, const cm_step::Reject& step) const {
    return library_.reject(end.ids[0].get(), step.private_data.data(),
                           static_cast<uint8_t>(step.private_data.size()));
  }
  int Take(End& end, const cm_step::Disconnect& /*step*/) const {
    return library_.disconnect(end.ids[0].get());
  }
  static int Take(End& /*end*/, const auto& /*step*/) { return 0; }

  void ReadEvents() {
    TRACE_CALL(kCa);
    rdma_cm_event* raw = nullptr;
    while (library_.get_cm_event(&channel_, &raw) == 0) {
      CmEvent event = EventOf(library_, *raw);
      if (event.kind == CmEvent::Kind::kConnectRequest) AdoptRequest(*raw, event);
      event.id = static_cast<End*>(raw->id->context)->id;
      library_.ack_cm_event(raw);
      listener_.OnCmEvent(std::move(event));
    }
  }

  void AdoptRequest(const rdma_cm_event& raw, CmEvent& event) {
    const End& listener = *static_cast<End*>(raw.listen_id->context);
    while (ends_.contains(kFirstRequestId | request_count_)) ++request_count_;
    End& end = EndOf(kFirstRequestId | request_count_++);
    end.ids.emplace_back(raw.id, library_.destroy_id);
    raw.id->context = &end;
    event.listener = listener.id;
    if (listener.stands_for_gid) PutIpHeaderBack(event);
  }

  const Librdmacm& library_;
  rdma_event_channel& channel_;
  EventLoop& loop_;
  Device& device_;
  CmListener& listener_;
  CaAttributes adapter_;
  std::unordered_map<CmId, End> ends_;
  CmId request_count_ = 0;
  Task read_events_{[this] { ReadEvents(); }};
};

}  // namespace

absl::StatusOr<std::unique_ptr<Cm>> OpenLibraryCm(EventLoop& loop, Device& device,
                                                  CmListener& listener) {
  TRACE_CALL(kCa);
  ASSIGN_OR_RETURN(const Librdmacm* const library, Librdmacm::Load());
  rdma_event_channel* const channel = library->create_event_channel();
  if (channel == nullptr) {
    return SystemError(errno,
                       "cannot open /dev/infiniband/rdma_cm, which the module rdma_ucm provides");
  }
  auto cm = std::make_unique<LibraryCm>(*library, *channel, loop, device, listener);
  RETURN_IF_ERROR(cm->Open());
  return cm;
}

#else

absl::StatusOr<std::unique_ptr<Cm>> OpenLibraryCm(EventLoop& /*loop*/, Device& /*device*/,
                                                  CmListener& /*listener*/) {
  return absl::UnimplementedError(
      "connections on real adapters need a build with librdmacm's headers (librdmacm-dev)");
}

#endif

}  // namespace madrigal::internal
