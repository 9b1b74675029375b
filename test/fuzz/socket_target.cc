// Whatever a client may write to the daemon's socket and to its rings.

#include <sys/mman.h>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/al/trace/trace.h"
#include "madrigal/ca/protocol/cm.h"
#include "madrigal/ca/protocol/socket_path.h"
#include "madrigal/ca/protocol/verbs.h"
#include "madrigal/ca/server/server.h"
#include "madrigal/ca/server/socket_file.h"
#include "madrigal/mad/wire/internal/rules.h"
#include "madrigal/test/fuzz/support.h"
#include "madrigal/test/support/process.h"
#include "madrigal/test/support/sa_helpers.h"

namespace madrigal::fuzz {
namespace {

using namespace internal;
using namespace remote;

// A step is one of these, or else a message's type, and then a piece.
constexpr uint8_t kRawBytes = 0xFF;
constexpr uint8_t kScribbleOnRings = 0xFE;
constexpr uint8_t kWait = 0xFD;
constexpr uint8_t kNoReplyWanted = 0x40;  // Added to a type.

class Client {
 public:
  explicit Client(const std::string& path) : socket_(ConnectTo(path)) {}

  void Write(ByteView bytes) const {
    if (rings_ != nullptr) {
      rings_->Write(bytes, socket_.get());
    } else {
      send(socket_.get(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    }
  }

  void WriteFrame(uint8_t step, ByteView message) const {
    std::vector<uint8_t> frame;
    Encoder(frame).Put(FrameHeader{static_cast<uint32_t>(message.size()),
                                   static_cast<Type>(step & ~kNoReplyWanted),
                                   (step & kNoReplyWanted) != 0 ? 0U : 1U});
    frame.insert(frame.end(), message.begin(), message.end());
    Write(frame);
  }

  // The first byte picks a ring and a word of its header.
  void Scribble(ByteView bytes) const {
    if (rings_ == nullptr || bytes.empty()) return;
    const size_t offset = (bytes[0] & 1U) * sizeof(Ring) + (bytes[0] >> 1) * size_t{4};
    Require(pwrite(rings_file_.get(), bytes.data() + 1, bytes.size() - 1,
                   static_cast<off_t>(offset)) >= 0,
            "the rings can be written");
    send(socket_.get(), "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
  }

  // Returns how many bytes have come.
  size_t Drain() {
    std::array<uint8_t, 4096> bytes;
    size_t total = 0;
    for (ssize_t count = 1; count > 0; total += static_cast<size_t>(std::max<ssize_t>(count, 0))) {
      Descriptor file;
      count = ReceiveWithFile(socket_.get(), bytes, &file);
      if (file.valid()) Keep(std::move(file));
    }
    return total;
  }

 private:
  void Keep(Descriptor file) {
    if (std::unique_ptr<SharedRings> rings = SharedRings::Map(file)) {
      rings_ = std::move(rings);
      rings_file_ = std::move(file);
    } else {
      other_files_.push_back(std::move(file));
    }
  }

  Descriptor socket_;
  Descriptor rings_file_;
  std::unique_ptr<SharedRings> rings_;
  std::vector<Descriptor> other_files_;
};

// A virtual clock does not stop for descriptors, so each of accepting, reading and closing needs a
// poll.
void Run(const Loop& loop, Duration duration) {
  for (int count = 0; count < 3; ++count) {
    Require(loop.Poll().ok() && loop.RunFor(duration).ok(), "the loop runs");
  }
}

void Play(Input input, const std::string& path, const Loop& loop) {
  Client client(path);
  while (!input.empty()) {
    const uint8_t step = input.Byte();
    const ByteView piece = input.TakePiece();
    if (step == kRawBytes) client.Write(piece);
    if (step == kScribbleOnRings) client.Scribble(piece);
    if (step < kWait) client.WriteFrame(step, piece);
    Run(loop, step == kWait ? 1s : 1ms);
    client.Drain();
  }
}

void Serve(ByteView bytes) {
  static const std::string kPath =
      fmt::format("{}/fuzz.{}", testing_support::TestFolder(), getpid());
  static const auto kSocketFile = Must(daemon::SocketFile::Reserve(kPath));
  static const int kListener = Must(kSocketFile->Publish(0600, std::nullopt));
  Input input(bytes);
  const auto identify = [read_only = input.Byte() % 2 == 1](int socket) {
    return read_only ? daemon::Credentials{.uid = 54321} : daemon::Credentials::Of(socket);
  };
  trace::SetOutput([](std::string_view) {});
  const Fabric fabric = Must(Fabric::Open("sim:fat-tree:2:2"));
  const auto server =
      Must(daemon::Server::Create(fabric, {.log = RequireInert, .identify = identify}));
  Require(server->Listen(kListener).ok(), "it listens");

  Play(input, kPath, fabric.loop());
  Run(fabric.loop(), 1ms);
  for (int turn = 0; turn < 1000 && server->QueryLoad().clients > 0; ++turn)
    Run(fabric.loop(), 1ms);
  Require(server->QueryLoad().clients == 0, "a client that has gone is forgotten");

  Client next(kPath);
  std::vector<uint8_t> hello;
  AppendFrame(hello, Hello(), 1);
  next.Write(hello);
  Run(fabric.loop(), 1ms);
  Require(next.Drain() > 0, "the next client is served");
  trace::Select("").IgnoreError();
  trace::Flush();
  trace::SetOutput(nullptr);
}

template <typename... Messages>
std::string Steps(const Messages&... messages) {
  const auto step = [](Type type, const auto& message) {
    std::vector<uint8_t> bytes;
    Encoder(bytes).Put(message);
    return static_cast<char>(type) + Piece(bytes);
  };
  return (step(Messages::kType, messages) + ...);
}

Packet Request(ManagementClass kind, Method method, AttributeId attribute) {
  return Packet()
      .Set(Header::kBaseVersion, 1)
      .Set(Header::kClass, kind)
      .Set(Header::kClassVersion, UsualClassVersion(kind))
      .Set(Header::kMethod, method)
      .Set(Header::kAttribute, attribute);
}

std::string ConnectingToItself() {
  const CmAddress own{CmAddress::Family::kIpv4, {}, ServiceIdOf(PortSpace::kTcp, 7)};
  return Steps(OpenCm{4, 1}, BindCmId{4, 1, {own, true}},
               StepCmId{4, 2, cm_step::ResolveAddress{.destination = own}},
               StepCmId{4, 2, cm_step::ResolveRoute()}, StepCmId{4, 2, cm_step::Connect()},
               StepCmId{4, kFirstRequestId, cm_step::Accept()},
               StepCmId{4, 2, cm_step::Establish()}, StepCmId{4, 2, cm_step::Disconnect()},
               StepCmId{4, kFirstRequestId, cm_step::Destroy()});
}

Seeds SocketSeeds() {
  using enum ManagementClass;
  const Packet smp = Request(kSubnetLidRouted, Method::kGet, PortInfo::kId);
  const Packet table = Request(kSubnetAdministration, Method::kGetTable, NodeRecord::kId);
  const Packet vendor = Request(ManagementClass{0x30}, Method::kGet, {});
  Packet join = Request(kSubnetAdministration, Method::kSet, McMemberRecord::kId);
  join.Set(SaHeader::kComponentMask, testing_support::GroupQuery(1).mask);
  std::ranges::copy(testing_support::GroupQuery(1).record.bytes,
                    join.bytes.begin() + DataOffset(kSubnetAdministration));
  const v1::MethodRegistration registration{
      .management_class = 0x30, .class_version = 1, .methods = 2};
  const std::string sends = Steps(Send{2, 1, {Lid{2}}, {}, 1s, 1, smp.bytes},
                                  Send{3, 2, {Lid{1}}, 0, 1s, 0, table.bytes});
  const std::string opening =
      Steps(Hello{.features = kKnownFeatures}, OpenCa{1, "sim0"}, OpenAgent{2, 1, 1, QpType::kSmi},
            OpenAgent{3, 1, 1, QpType::kGsi, true});
  Seeds seeds;
  for (const std::string& rest :
       {sends + Steps(Close{3}),
        Steps(Send{2, 1, {Lid{99}}, {}, 1s, 1, smp.bytes}, Cancel{2, 0}, Cancel{3, 7}) + sends,
        Steps(OpenRings()) + sends + static_cast<char>(kScribbleOnRings) +
            Piece(ByteView(smp.bytes).first(5)),
        Steps(OpenDeliveries(), OpenRings()) + sends,
        Steps(RegisterMethods{3, registration}, Send{3, 1, {Lid{1}}, {}, 1s, 1, vendor.bytes},
              UnregisterMethods{3, registration}),
        Steps(Register{4, 1, 1, join.bytes}, OpenAgent{5, 1, 1, QpType::kDatagram},
              SetAttached{5, testing_support::GroupGid(1), kFirstMulticastLid, true}),
        Steps(OpenManagerFile{4, 1, 1}, TakeRole{5, 1, 1},
              ChangeFabric{{.node = "leaf0000", .port = 1}}, QueryFaults()) +
            sends,
        Steps(OpenVerbs(), OpenDoorbell(), QueryVerbs(), AddQp{TransportService::kUd},
              BindQp{0x100, 1, 0},
              AttachQp{0x100, testing_support::GroupGid(1), kFirstMulticastLid, true},
              QueryAddress{"node00001"}, QueryAddress()),
        ConnectingToItself(),
        Steps(ListCas(), QueryCa{"sim0"}, QueryStatus(), ListClients(), DumpTree(),
              SelectTrace{"all"}, QueryLinks{"node00000"}, QueryEvents())}) {
    for (const char read_only : {'\0', '\1'})
      seeds.push_back(std::string(1, read_only).append(opening).append(rest));
  }
  return seeds;
}

}  // namespace

Target SocketTarget() { return {"socket", Serve, SocketSeeds}; }

}  // namespace madrigal::fuzz
