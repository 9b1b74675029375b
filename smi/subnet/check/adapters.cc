// Whether each of the named hosts has as many links as the others. An adapter that is down cannot
// be seen otherwise.

#include <map>

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/check/checks.h"
#include "madrigal/smi/subnet/map/descriptions.h"

namespace madrigal::internal {

void NoteFewerAdapters(const Subject& subject, CheckReport& report) {
  std::map<std::string, std::vector<PortRef>> by_host;
  for (const PortRef ref : subject.scope.host_ports()) {
    if (const std::optional<std::string> host = HostNameOf(subject.map.nodes[ref.node]))
      by_host[*host].push_back(ref);
  }
  std::map<size_t, size_t> by_count;
  for (const auto& [host, ports] : by_host) ++by_count[ports.size()];
  const auto* const usual = MajorityIn(by_count);
  if (usual == nullptr) return;
  std::vector<Case> cases;
  for (const auto& [host, ports] : by_host) {
    if (ports.size() < usual->first)
      cases.push_back({ports, fmt::format("{} has {} of {}", host, ports.size(), usual->first)});
  }
  SortByText(cases);
  std::string text = Counted(cases.size(), "host has", "hosts have") +
                     " fewer ports in the subnet than most of those named";
  AddNote(Finding::Kind::kFewerAdapters, std::move(text), std::move(cases), report);
}

}  // namespace madrigal::internal
