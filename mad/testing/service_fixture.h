// MAD services on a fake adapter, with the test playing the peer.
#pragma once

#include <deque>

#include "madrigal/al/testing/fake_provider.h"
#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/mad/mad_service.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::internal {

inline constexpr ManagementClass kVendorClass{0x30};
inline constexpr uint32_t kOui = 0x001405;
inline const Address kPeer{.lid = Lid{5}};

// What became of one request.
struct Outcome {
  SendId id{};
  int calls = 0;
  absl::StatusOr<Mad> result;
};

class ServiceFixture : public testing::Test {
 protected:
  explicit ServiceFixture(AlServices services = {}) : al(adapter.OpenAl(std::move(services))) {}
  ~ServiceFixture() override { al = {}; }

  // Opens the QP on first use, so that a test can set the adapter's capabilities before.
  absl::StatusOr<MadService> TryOpen(MadServiceOptions options) {
    if (options.management_class == ManagementClass{}) {
      options.management_class = kVendorClass;
      options.oui = options.oui != 0 ? options.oui : kOui;
    }
    const QpType type = IsSmpClass(options.management_class) ? QpType::kSmi : QpType::kGsi;
    return MadService::Create(Must(pd.OpenQp(1, type)), key, std::move(options));
  }
  MadService Open(MadServiceOptions options = {}) { return Must(TryOpen(std::move(options))); }

  // A responder that keeps what it gets in `requests`.
  MadService OpenResponder(std::vector<Method> methods, MadServiceOptions options = {}) {
    options.methods = std::move(methods);
    options.on_request = [this](const MadService&, Mad mad) { requests.push_back(std::move(mad)); };
    return Open(std::move(options));
  }

  Outcome& Ask(const MadService& service, Mad request, const Destination& to = kPeer,
               const SendOptions& options = {}) {
    Outcome& outcome = outcomes.emplace_back();
    outcome.id = Must(
        service.Request(std::move(request), to, options, [&outcome](absl::StatusOr<Mad> result) {
          ++outcome.calls;
          outcome.result = std::move(result);
        }));
    return outcome;
  }
  Outcome& Ask(const MadService& service, const SendOptions& options = {}) {
    return Ask(service, Must(service.NewMad(Method::kGet, AttributeId{0x10})), kPeer, options);
  }

  Packet Sent(size_t index) const { return Packet::FromBytes(adapter.sent.at(index).bytes); }
  Packet LastSent() const { return Sent(adapter.sent.size() - 1); }

  Packet ResponseTo(size_t index, MadStatus status = MadStatus::kOk) const {
    Packet response = Sent(index);
    MakeResponse(response.bytes, status);
    return response;
  }

  void Deliver(const Packet& packet, const Address& from = kPeer) {
    adapter.Deliver(IsSmpClass(ClassOf(packet.bytes)) ? QpType::kSmi : QpType::kGsi, packet.bytes,
                    from);
  }

  static Packet VendorRequest(Method method, uint64_t tid = 0x1234'5678'0000'0001) {
    return Packet()
        .Set(Header::kBaseVersion, 1)
        .Set(Header::kClass, kVendorClass)
        .Set(Header::kClassVersion, 1)
        .Set(Header::kMethod, method)
        .Set(Header::kTid, tid)
        .Set(VendorHeader::kOui, kOui);
  }

  FakeAdapter adapter;
  std::deque<Outcome> outcomes;
  std::vector<Mad> requests;
  Al al;
  Pd pd = Must(Must(al.OpenCa("fake0")).AllocatePd());
  MadPool pool = Must(MadPool::Create(al));
  PoolKey key = Must(PoolKey::Create(pool, pd));
};

}  // namespace madrigal::internal
