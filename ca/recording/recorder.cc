#include "madrigal/ca/recording/recorder.h"

#include "madrigal/al/base/status.h"
#include "madrigal/ca/recording/notes.h"
#include "madrigal/mad/sa/internal/registrar.h"
#include "madrigal/mad/wire/internal/keys.h"

namespace madrigal::recording {
namespace {

using namespace internal;

uint32_t NextNumber() {
  static std::atomic<uint32_t> last = 0;
  return ++last;
}

bool IsNoting() {
  return trace::IsOn(trace::Component::kMad, trace::Level::kEvent) && trace::IsRecording();
}

template <typename Note>
void Write(const Note& note) {
  if (!IsNoting()) return;
  std::vector<uint8_t> bytes;
  Encoder(bytes).Put(note);
  TRACE_EVENT(kMad, kNoteFormat, Note::kName, ByteView(bytes));
}

// What the parts of one open adapter share.
struct Site {
  uint32_t al;
  std::string ca;
  CaAttributes latest;
};

// For a special QP, nobody calls what only a DatagramChannel has.
class RecordedChannel : public DatagramChannel, private ChannelListener {
 public:
  RecordedChannel(std::unique_ptr<Channel> below, const Site& site, PortNumber port,
                  uint32_t number)
      : below_(std::move(below)),
        site_(site),
        port_(port),
        number_(number),
        capabilities_(below_->capabilities()) {
    capabilities_.trace_number = NextNumber();
    below_->set_listener(this);
  }

  const Capabilities& capabilities() const override { return capabilities_; }
  absl::Status AddClaim(const Claim& claim) override { return below_->AddClaim(claim); }
  void RemoveClaim(const Claim& claim) override { below_->RemoveClaim(claim); }
  uint32_t number() const override { return datagram().number(); }
  absl::Status Attach(const Gid& group, Lid lid) override { return datagram().Attach(group, lid); }
  void Detach(const Gid& group, Lid lid) override { datagram().Detach(group, lid); }

  absl::Status Send(const Outgoing& outgoing) override {
    if (!IsNoting()) return below_->Send(outgoing);
    NotePacket(/*outgoing=*/true, outgoing.mad, outgoing.to, outgoing.response_timeout);
    absl::Status status = below_->Send(outgoing);
    if (!status.ok())
      Write(SendEnded{capabilities_.trace_number, TicketOf(outgoing.mad), ToOutcome(status)});
    return status;
  }

 private:
  DatagramChannel& datagram() const { return static_cast<DatagramChannel&>(*below_); }

  void NotePacket(bool outgoing, ByteView mad, const Address& peer, Duration timeout) const {
    Packet packet = Packet::FromBytes(mad);
    if (!trace::KeepsKeys()) BlankKeys(packet.bytes);
    const PortAttributes* const port = site_.latest.FindPort(port_);
    Write(Passed{capabilities_.trace_number, outgoing, port != nullptr ? port->lid : Lid{},
                 port != nullptr ? port->gid() : Gid{}, number_, peer, timeout,
                 ByteView(packet.bytes).first(std::min(mad.size(), kMadSize))});
  }

  void OnReceive(ByteView mad, const Address& from) override {
    if (IsNoting()) NotePacket(/*outgoing=*/false, mad, from, {});
    if (listener() != nullptr) listener()->OnReceive(mad, from);
  }
  void OnSendDone(Ticket ticket, const absl::Status& status) override {
    if (!status.ok()) Write(SendEnded{capabilities_.trace_number, ticket, ToOutcome(status)});
    if (listener() != nullptr) listener()->OnSendDone(ticket, status);
  }
  void OnRequestExpired(Ticket ticket) override {
    Write(SendEnded{capabilities_.trace_number, ticket});
    if (listener() != nullptr) listener()->OnRequestExpired(ticket);
  }

  const std::unique_ptr<Channel> below_;
  const Site& site_;
  const PortNumber port_;
  const uint32_t number_;
  Capabilities capabilities_;
};

template <typename Opened>
absl::StatusOr<std::unique_ptr<DatagramChannel>> Record(
    absl::StatusOr<std::unique_ptr<Opened>> opened, const Site& site, PortNumber port,
    QpType type) {
  if (!opened.ok()) {
    Write(QpOpened{site.al, site.ca, port, type, ToOutcome(opened.status())});
    return opened.status();
  }
  const uint32_t number =
      type == QpType::kDatagram ? static_cast<DatagramChannel&>(**opened).number() : Raw(type);
  auto channel = std::make_unique<RecordedChannel>(*std::move(opened), site, port, number);
  Write(QpOpened{site.al,
                 site.ca,
                 port,
                 type,
                 {},
                 channel->capabilities().trace_number,
                 number,
                 channel->capabilities()});
  return channel;
}

class RecordedDomain : public Domain {
 public:
  RecordedDomain(std::unique_ptr<Domain> below, const Site& site)
      : below_(std::move(below)), site_(site) {}

  absl::StatusOr<std::shared_ptr<MemoryRegistration>> Register(ByteSpan memory) override {
    return below_->Register(memory);
  }
  absl::StatusOr<std::unique_ptr<DatagramChannel>> OpenChannel(PortNumber port, uint32_t q_key,
                                                               uint16_t p_key,
                                                               BufferLender lender) override {
    return Record(below_->OpenChannel(port, q_key, p_key, std::move(lender)), site_, port,
                  QpType::kDatagram);
  }

 private:
  const std::unique_ptr<Domain> below_;
  const Site& site_;
};

class RecordedDevice : public Device, private DeviceListener {
 public:
  RecordedDevice(Site site, DeviceListener& listener)
      : site_(std::move(site)), listener_(listener) {}

  absl::Status Open(Provider& provider) {
    ASSIGN_OR_RETURN(below_, provider.OpenDevice(site_.ca, *this));
    return absl::OkStatus();
  }

  absl::StatusOr<CaAttributes> Query() override {
    absl::StatusOr<CaAttributes> attributes = below_->Query();
    if (attributes.ok()) site_.latest = *attributes;
    if (IsNoting())
      Write(CaQueried{site_.al, site_.ca, ToOutcome(attributes.status()),
                      attributes.value_or(CaAttributes())});
    return attributes;
  }

  bool attributes_go_stale() const override { return below_->attributes_go_stale(); }
  Registrar* registrar() override { return below_->registrar(); }
  absl::StatusOr<std::unique_ptr<ManagerRole>> TakeManagerRole(PortNumber port) override {
    return below_->TakeManagerRole(port);
  }

  absl::StatusOr<std::unique_ptr<Domain>> AllocateDomain() override {
    ASSIGN_OR_RETURN(std::unique_ptr<Domain> domain, below_->AllocateDomain());
    return std::make_unique<RecordedDomain>(std::move(domain), site_);
  }

  absl::StatusOr<std::unique_ptr<Channel>> OpenChannel(PortNumber port, QpType type) override {
    return Record(below_->OpenChannel(port, type), site_, port, type);
  }

 private:
  void OnDeviceEvent(DeviceEvent event, PortNumber port) override {
    Write(CaChanged{site_.al, site_.ca, event, port});
    listener_.OnDeviceEvent(event, port);
  }

  Site site_;
  DeviceListener& listener_;
  std::unique_ptr<Device> below_;
};

class RecordedProvider : public Provider {
 public:
  RecordedProvider(std::unique_ptr<Provider> below, uint32_t al)
      : below_(std::move(below)), al_(al) {}

  absl::StatusOr<std::vector<std::string>> ListDevices() override {
    absl::StatusOr<std::vector<std::string>> names = below_->ListDevices();
    if (IsNoting())
      Write(CasListed{al_, ToOutcome(names.status()), names.value_or(std::vector<std::string>())});
    return names;
  }

  absl::StatusOr<std::unique_ptr<Device>> OpenDevice(const std::string& name,
                                                     DeviceListener& listener) override {
    auto device = std::make_unique<RecordedDevice>(Site{al_, name}, listener);
    const absl::Status status = device->Open(*below_);
    if (IsNoting())
      Write(CaOpened{al_, name, ToOutcome(status), status.ok() && device->attributes_go_stale()});
    RETURN_IF_ERROR(status);
    return device;
  }

 private:
  const std::unique_ptr<Provider> below_;
  const uint32_t al_;
};

}  // namespace

std::unique_ptr<Provider> WithRecorder(std::unique_ptr<Provider> provider, std::string_view from,
                                       std::optional<PortNumber> port) {
  const uint32_t al = NextNumber();
  Write(AlOpened{al, std::string(from), port});
  return std::make_unique<RecordedProvider>(std::move(provider), al);
}

}  // namespace madrigal::recording
