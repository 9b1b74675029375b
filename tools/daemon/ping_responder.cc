#include "madrigal/tools/daemon/ping_responder.h"

#include <sys/utsname.h>

#include <fmt/format.h>

#include "madrigal/ca/protocol/ping.h"
#include "madrigal/mad/wire/internal/rules.h"
#include "madrigal/mad/wire/rmpp.h"

namespace madrigal::daemon {
namespace {

using namespace internal;

void AnswerPing(const MadService& service, Mad ping) {
  utsname host{};
  uname(&host);
  const std::string_view domain = host.domainname;
  const std::string name = domain.empty() || domain == "(none)"
                               ? host.nodename
                               : fmt::format("{}.{}", host.nodename, domain);
  ping.ResizeData(kMadSize - DataOffset(remote::kPingClass));
  ping.Set(RmppHeader::kActive, false);
  std::fill(std::ranges::copy(name, ping.data().begin()).out, ping.data().end(), 0);
  service.Reply(std::move(ping)).IgnoreError();
}

}  // namespace

absl::StatusOr<MadService> AnswerPings(const Port& port) {
  return port.OpenService({.management_class = remote::kPingClass,
                           .oui = remote::kOpenIbOui,
                           .methods = {Method::kGet},
                           .on_request = AnswerPing});
}

}  // namespace madrigal::daemon
