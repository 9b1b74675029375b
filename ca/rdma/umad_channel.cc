#include "madrigal/ca/rdma/umad_channel.h"

#include <random>

#include "madrigal/al/base/status.h"
#include "madrigal/al/trace/internal/point.h"
#include "madrigal/ca/rdma/kernel_requests.h"
#include "madrigal/ca/rdma/umad_reader.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::internal {
namespace {

// The kernel's timers run on jiffies and a work queue.
constexpr Duration kExpiryGrace = std::chrono::milliseconds(50);
// ibsim deadlocks when its sockets fill, from about 400.
constexpr size_t kEmulatedInFlightMax = 64;
// The kernel has 512 receive buffers for all the port's users.
constexpr size_t kKernelInFlightMax = 256;
// Kernels with flow control queue further SMPs with no timer running, so ours would run out there.
constexpr size_t kKernelSmpsInFlightMax = 128;
constexpr int kReceiveBatch = 64;

class UmadChannel : public Channel {
 public:
  UmadChannel(EventLoop& loop, std::unique_ptr<UmadPort> port, QpType type, UmadContext context)
      : loop_(loop), type_(type), context_(std::move(context)), port_(std::move(port)) {}

  ~UmadChannel() override { loop_.Unwatch(watched_descriptor()); }

  // A descriptor that epoll refuses is not the kernel's, so none of the kernel's MAD layer is
  // behind it.
  absl::Status Start() {
    if (!loop_.Watch(port_->descriptor(), receive_).ok()) {
      reader_ = std::make_unique<UmadReader>(*port_, type_);
      RETURN_IF_ERROR(loop_.Watch(reader_->descriptor(), receive_));
    }
    capabilities_ = {.applies_hop_rules = true,
                     .tracks_requests = true,
                     .expiry_grace = kExpiryGrace,
                     .change_reports = context_.change_reports,
                     .requests_in_flight_max = emulated()      ? kEmulatedInFlightMax
                                               : counts_smps() ? kKernelSmpsInFlightMax
                                                               : kKernelInFlightMax,
                     .keeps_cancelled_requests = counts_smps(),
                     .first_tid = std::random_device()(),
                     .is_exclusive = emulated(),
                     .carrier_port = context_.carrier_port};
    if (!emulated()) port_->ShareOneSenderOnQp1();
    return absl::OkStatus();
  }

  const Capabilities& capabilities() const override { return capabilities_; }

  absl::Status Send(const Outgoing& outgoing) override {
    TRACE_CALL(kCa);
    UmadBuffer buffer;
    std::ranges::copy(outgoing.mad, buffer.mad().begin());
    // ibsim never advances the hop pointer, and drops a response that has it anywhere but at 0.
    if (emulated() && IsDirected(outgoing.mad)) Write(buffer.mad(), DirectedHeader::kHopPointer, 0);
    RETURN_IF_ERROR(WriteAddress(outgoing.to, buffer));
    RETURN_IF_ERROR(port_->Send(buffer, outgoing.response_timeout));
    if (counts_smps() && outgoing.response_timeout > Duration::zero())
      smps_.NoteSent(outgoing.tid_low,
                     loop_.now() + capabilities_.WaitFor(outgoing.response_timeout));
    return absl::OkStatus();
  }

  void Cancel(TidLow tid_low) override {
    smps_.NoteCancelled(tid_low);
    AwaitExpiry();
  }

  size_t CancelledInFlight() const override { return smps_.cancelled_count(); }

  absl::Status RegisterMethods(const MethodRegistration& registration) override {
    return port_->RegisterMethods(registration);
  }

  // ibsim would forget the whole class, and crash on its next MAD.
  void UnregisterMethods(const MethodRegistration& registration) override {
    if (!emulated()) port_->UnregisterMethods(registration);
  }

 private:
  bool emulated() const { return reader_ != nullptr; }
  bool counts_smps() const { return type_ == QpType::kSmi && !emulated(); }
  int watched_descriptor() const {
    return emulated() ? reader_->descriptor() : port_->descriptor();
  }

  absl::Status WriteAddress(const Address& to, UmadBuffer& buffer) const {
    umad_set_addr(buffer.raw(), Raw(to.lid), static_cast<int>(to.qp), to.sl,
                  static_cast<int>(to.q_key));
    ib_mad_addr_t& address = buffer.header().addr;
    address.path_bits = to.path_bits;
    if (to.global) {
      address.grh_present = 1;
      address.gid_index = to.global->source_gid_index;
      address.hop_limit = to.global->hop_limit;
      address.traffic_class = to.global->traffic_class;
      address.flow_label = htobe32(to.global->flow_label);
      std::ranges::copy(ToBytes(to.global->gid), address.gid);
    }
    if (type_ == QpType::kSmi) return absl::OkStatus();
    ASSIGN_OR_RETURN(const uint16_t index, IndexOfPKey(context_.p_keys, to.p_key));
    umad_set_pkey(buffer.raw(), index);
    return absl::OkStatus();
  }

  // The kernel does not report the Q_Key, but only the special QP's own can have got in.
  Address ReadAddress(UmadBuffer& buffer) const {
    const ib_mad_addr_t& address = buffer.header().addr;
    Address from{.lid = Lid{be16toh(address.lid)},
                 .qp = be32toh(address.qpn),
                 .sl = address.sl,
                 .path_bits = address.path_bits};
    if (type_ == QpType::kSmi) {
      from.q_key = 0;
    } else {
      from.p_key = PKeyAt(context_.p_keys, static_cast<uint16_t>(umad_get_pkey(buffer.raw())));
    }
    if (address.grh_present != 0) {
      from.global = {GidFromBytes(address.gid), address.gid_index, address.hop_limit,
                     address.traffic_class, be32toh(address.flow_label)};
    }
    return from;
  }

  void Receive() {
    TRACE_CALL(kCa);
    if (emulated()) {
      reader_->TakeAll(taken_);
      for (UmadBuffer& buffer : taken_) Pass(buffer);
      return;
    }
    for (int count = 0; count < kReceiveBatch; ++count) {
      UmadBuffer buffer;
      const int error_number = port_->Receive(buffer, 0);
      if (error_number == EAGAIN || error_number == EINTR) return;
      if (error_number != 0) return Fail(error_number);
      Pass(buffer);
    }
  }

  void Pass(UmadBuffer& buffer) {
    if (listener() == nullptr) return;
    const bool has_arrived = umad_status(buffer.raw()) == 0;
    const bool ends_request = has_arrived == IsResponse(buffer.mad());
    if (ends_request && smps_.NoteEnded(TidLowOf(buffer.mad()))) listener()->OnSlotsFreed();
    if (has_arrived) {
      listener()->OnReceive(buffer.mad().first(buffer.received_size), ReadAddress(buffer));
    } else if (!IsResponse(buffer.mad())) {
      // What came back is the request itself.
      listener()->OnRequestExpired(TidLowOf(buffer.mad()));
    }
  }

  void AwaitExpiry() {
    if (const std::optional<Instant> next = smps_.NextExpiry())
      loop_.ScheduleAt(drop_expired_, *next);
  }

  void DropExpired() {
    smps_.DropExpired(loop_.now());
    AwaitExpiry();
    if (listener() != nullptr) listener()->OnSlotsFreed();
  }

  // Reading fails only when the device has gone, and its pending requests with it.
  void Fail(int error_number) {
    TRACE_ERROR(kCa, "receive_failed port={} errno={}", port_->name(), error_number);
    loop_.Unwatch(watched_descriptor());
    context_.on_removed();
  }

  EventLoop& loop_;
  const QpType type_;
  const UmadContext context_;
  Capabilities capabilities_;
  const std::unique_ptr<UmadPort> port_;
  std::unique_ptr<UmadReader> reader_;
  std::vector<UmadBuffer> taken_;
  KernelRequests smps_;
  Task drop_expired_{[this] { DropExpired(); }, Task::Kind::kBackground};
  Task receive_{[this] { Receive(); }};
};

}  // namespace

absl::StatusOr<std::unique_ptr<Channel>> OpenUmadChannel(EventLoop& loop, const DevicePort& device,
                                                         QpType type, UmadContext context) {
  ASSIGN_OR_RETURN(std::unique_ptr<UmadPort> port, UmadPort::Open(device));
  auto channel = std::make_unique<UmadChannel>(loop, std::move(port), type, std::move(context));
  RETURN_IF_ERROR(channel->Start());
  return channel;
}

}  // namespace madrigal::internal
