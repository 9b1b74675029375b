// Batches of requests in any class, and responders.

#include <deque>
#include <mutex>

#include "madrigal/ca/diagnosis.h"
#include "madrigal/mad/agent_address.h"
#include "madrigal/mad/wire/rmpp.h"
#include "madrigal/tools/python/native/bindings.h"

namespace madrigal::python {
namespace {

// More are dropped, as a service's own backlog drops them.
constexpr size_t kInboxMax = size_t{1} << 14;

struct Client : Resource {
  ManagementClass management_class;
  SmpClient smp;  // Only for SMPs, and then it is the service too.
  MadService service;
  bool uses_rmpp;
};

// The target's route and GUID, the modifier, the data, and for the SA the component mask.
using Question = std::tuple<std::string, uint64_t, int64_t, std::string, uint64_t>;

struct Batch {
  void Settle(size_t index, absl::StatusOr<Mad> response, Outcome& outcome) {
    responses[index] = std::move(response);
    if (--pending == 0) outcome.has_ended = true;
  }

  std::vector<absl::StatusOr<Mad>> responses;
  std::atomic<size_t> pending;
};

void PutData(Mad& mad, const std::string& data, bool uses_rmpp) {
  const bool is_long = data.size() > mad.data().size();
  if (is_long && !HasOui(mad.Get(Header::kClass)))
    Refuse(
        fmt::format("a MAD of this class holds {} bytes, not {}", mad.data().size(), data.size()));
  if (is_long || uses_rmpp) mad.ResizeData(data.size());
  std::ranges::fill(mad.data(), 0);
  std::ranges::copy(ViewOf(data), mad.data().begin());
}

// Makes and sends the requests of one batch.
class Sender {
 public:
  Sender(const OpenPort& open, const Client& client, Method method, AttributeId attribute)
      : options_(open.options), client_(client), method_(method), attribute_(attribute) {
    if (IsSmpClass(client.management_class)) return;
    local_ = Must(open.port.Query());
    if (local_.state != PortState::kActive || (is_for_sa() && local_.sm_lid == Lid{0}))
      Must(CheckPortHealth(open.port));
  }

  SendId Send(const Question& question, MadService::ResponseCallback done) const {
    const auto& [target, guid, wide_modifier, data, mask] = question;
    const auto modifier = Fit<uint32_t>(wide_modifier, "a modifier");
    const Route route = is_for_sa() ? Route() : Must(ParseRoute(target));
    Mad mad = Must(IsSmpClass(client_.management_class)
                       ? client_.smp.NewSmp(route, method_, attribute_, modifier)
                       : client_.service.NewMad(method_, attribute_, modifier));
    if (is_for_sa())
      mad.Set(SaHeader::kSmKey, options_.sa.sm_key).Set(SaHeader::kComponentMask, mask);
    PutData(mad, data, client_.uses_rmpp);
    return Must(client_.service.Request(std::move(mad), AddressFor(route, Guid{guid}),
                                        options_.discovery.send, std::move(done)));
  }

 private:
  bool is_for_sa() const {
    return client_.management_class == ManagementClass::kSubnetAdministration;
  }

  Address AddressFor(const Route& route, Guid guid) const {
    if (IsSmpClass(client_.management_class)) return AddressOf(route);
    if (is_for_sa()) return SaAddressFrom(local_);
    if (route.path && (route.lid || !route.path->empty()))
      Refuse(fmt::format("only an SMP can take the route {}; this needs a LID", ToString(route)));
    if (!route.lid) return AgentAddressFrom(local_, local_.lid, local_.guid, 0);
    return AgentAddressFrom(local_, *route.lid, guid, 0);
  }

  const SurveyOptions& options_;
  const Client& client_;
  const Method method_;
  const AttributeId attribute_;
  PortAttributes local_;
};

py::object RecordsIn(const Mad& table) {
  const size_t stride = table.Get(SaHeader::kAttributeOffset) * size_t{8};
  py::list records;
  if (stride == 0) return records;
  // Without RMPP the length says nothing, and the padding would be read as records.
  if (!table.Get(RmppHeader::kActive))
    return ErrorOf(
        absl::DataLossError("the table from " + ToString(table.source()) + " has no length"));
  for (ByteView rest = table.data(); !rest.empty();) {
    const size_t size = std::min(stride, rest.size());
    records.append(Bytes(rest.first(size)));
    rest = rest.subspan(size);
  }
  return records;
}

py::object AnswerIn(const absl::StatusOr<Mad>& response) {
  if (!response.ok()) return ErrorOf(response.status());
  const bool is_table = response->Get(Header::kClass) == ManagementClass::kSubnetAdministration &&
                        response->Get(Header::kMethod) == Method::kGetTableResponse;
  return is_table ? RecordsIn(*response) : Bytes(response->data());
}

Owned<Task> StartBatch(const Client& client, const OpenPort& open, int64_t method,
                       int64_t attribute, const std::vector<Question>& questions) {
  const auto batch = std::make_shared<Batch>();
  batch->responses.resize(questions.size());
  batch->pending = questions.size();
  const auto outcome = std::make_shared<Outcome>();
  outcome->result = Result([batch] { return ListOf(batch->responses, AnswerIn); });
  outcome->has_ended = questions.empty();
  std::vector<SendId> sends;
  Unlocked([&] {
    const Sender sender(open, client, Method{Fit<uint8_t>(method, "a method")},
                        AttributeId{Fit<uint16_t>(attribute, "an attribute")});
    for (size_t index = 0; index < questions.size(); ++index) {
      try {
        sends.push_back(sender.Send(questions[index], [=](absl::StatusOr<Mad> response) {
          batch->Settle(index, std::move(response), *outcome);
        }));
      } catch (const Failure& failure) {
        batch->Settle(index, failure.status, *outcome);
      }
    }
  });
  // The newest first, or each would make room for the next to be sent.
  std::ranges::reverse(sends);
  return Own<Task>(outcome, [service = client.service, sends = std::move(sends)] {
    for (const SendId send : sends) service.Cancel(send).IgnoreError();
  });
}

MadServiceOptions OptionsForClass(int64_t management_class, int64_t oui,
                                  std::optional<int64_t> version) {
  MadServiceOptions options{
      .management_class = ManagementClass{Fit<uint8_t>(management_class, "a management class")},
      .oui = Fit<uint32_t>(oui, "an OUI")};
  if (version) options.class_version = Fit<uint8_t>(*version, "a class version");
  return options;
}

Owned<Client> NewClient(const OpenPort& open, int64_t management_class, int64_t oui,
                        std::optional<int64_t> version, bool uses_rmpp) {
  MadServiceOptions options = OptionsForClass(management_class, oui, version);
  const ManagementClass chosen = options.management_class;
  if (uses_rmpp && !HasOui(chosen)) Refuse("only the vendor classes 0x30 to 0x4f have RMPP");
  SmpClient smp;
  const MadService service = Unlocked([&]() -> MadService {
    if (!IsSmpClass(chosen)) return Must(open.port.OpenService(std::move(options)));
    smp = Must(open.port.OpenSmpClient({.m_keys = open.options.discovery.m_keys}));
    return smp;
  });
  return Own<Client>(chosen, smp, service, uses_rmpp);
}

// The loop leaves requests here, and Python takes them.
struct Inbox {
  std::mutex mutex;
  std::deque<Mad> requests;
};

struct Responder : Resource {
  MadService service;
  std::shared_ptr<Inbox> inbox;
};

struct Incoming : Resource {
  Mad request;
};

Owned<Responder> NewResponder(const OpenPort& open, int64_t management_class, int64_t oui,
                              std::optional<int64_t> version, const std::vector<int64_t>& methods) {
  MadServiceOptions options = OptionsForClass(management_class, oui, version);
  for (const int64_t method : methods)
    options.methods.push_back(Method{Fit<uint8_t>(method, "a method")});
  options.hold_back_repeats = true;
  const auto inbox = std::make_shared<Inbox>();
  options.on_request = [inbox, arrivals = open.runner.arrivals](const MadService&, Mad request) {
    const std::scoped_lock lock(inbox->mutex);
    if (inbox->requests.size() < kInboxMax) inbox->requests.push_back(std::move(request));
    ++*arrivals;
  };
  return Own<Responder>(Must(Unlocked([&] { return open.port.OpenService(std::move(options)); })),
                        inbox);
}

py::object TakeRequest(const Responder& responder) {
  Mad mad = Unlocked([&] {
    if (!responder.service.alive()) return Mad();
    const std::scoped_lock lock(responder.inbox->mutex);
    std::deque<Mad>& requests = responder.inbox->requests;
    if (requests.empty()) return Mad();
    Mad first = std::move(requests.front());
    requests.pop_front();
    return first;
  });
  if (!mad) return py::none();
  const py::tuple fields = py::make_tuple(Raw(mad.source().lid), Raw(mad.Get(Header::kMethod)),
                                          Raw(mad.Get(Header::kAttribute)),
                                          mad.Get(Header::kModifier), Bytes(mad.data()));
  return py::make_tuple(Own<Incoming>(std::move(mad)), fields);
}

void ReplyTo(const Responder& responder, Incoming& incoming, const std::string& data,
             int64_t status) {
  const WithoutGil unlocked;
  Mad& mad = incoming.request;
  if (!mad) Refuse("the request has been answered");
  const MadStatus code{Fit<uint16_t>(status, "a status")};
  PutData(mad, data, HasOui(mad.Get(Header::kClass)) && mad.Get(RmppHeader::kActive));
  Must(responder.service.TryReply(mad, code));
}

}  // namespace

void BindRequests(py::module_& module) {
  ResourceClass<Client>(module, "Client").def("start", StartBatch);
  const ResourceClass<Incoming> incoming(module, "Incoming");
  ResourceClass<Responder>(module, "Responder")
      .def("take", TakeRequest)
      .def("reply", ReplyTo)
      .def("close", [](const Responder& responder) {
        Unlocked([&] { responder.service.Destroy().IgnoreError(); });
      });
  module.def("open_client", NewClient).def("open_responder", NewResponder);
}

}  // namespace madrigal::python
