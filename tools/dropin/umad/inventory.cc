// libibumad's calls that describe adapters and ports. Each asks the daemon afresh, as the real ones
// read sysfs afresh.

#include <algorithm>

#include <infiniband/umad.h>

#include "madrigal/tools/dropin/umad/choice.h"

namespace madrigal::umad {
namespace {

template <size_t kSize>
void CopyText(const std::string& text, char (&target)[kSize]) {
  std::fill(target + text.copy(target, kSize - 1), std::end(target), '\0');
}

std::optional<CaAttributes> AdapterOf(DaemonSession& session, const char* ca_name) {
  if (ca_name != nullptr) return QueryAdapter(session, ca_name);
  const std::optional<Choice> choice = Choose(session, nullptr, 0);
  return choice ? std::optional(choice->adapter) : std::nullopt;
}

// With its listed ports alone.
std::optional<CaAttributes> AskForAdapter(const char* ca_name) {
  const std::unique_ptr<DaemonSession> session = DaemonSession::Open();
  std::optional<CaAttributes> adapter =
      session != nullptr ? AdapterOf(*session, ca_name) : std::nullopt;
  if (adapter) KeepListedPorts(*session, *adapter);
  return adapter;
}

std::vector<std::string> AskForNames() {
  const std::unique_ptr<DaemonSession> session = DaemonSession::Open();
  return session != nullptr ? ListedNames(*session) : std::vector<std::string>();
}

// Callers own these structures and may free their parts themselves, so the memory is malloc's.
bool Fill(const std::string& ca_name, const PortAttributes& port, umad_port_t& out) {
  out = {.portnum = port.number,
         .base_lid = Raw(port.lid),
         .lmc = port.lmc,
         .sm_lid = Raw(port.sm_lid),
         .sm_sl = port.sm_sl,
         .state = Raw(port.state),
         .phys_state = Raw(port.physical_state),
         .rate = static_cast<unsigned>(port.rate_gbps),
         .capmask = htobe32(port.capability_mask),
         .gid_prefix = htobe64(port.subnet_prefix),
         .port_guid = htobe64(Raw(port.guid)),
         .pkeys = static_cast<uint16_t*>(std::calloc(port.p_keys.size() + 1, sizeof(uint16_t)))};
  CopyText(ca_name, out.ca_name);
  CopyText(port.link_layer_name, out.link_layer);
  if (out.pkeys == nullptr) return false;
  out.pkeys_size = static_cast<unsigned>(port.p_keys.size());
  std::ranges::copy(port.p_keys, out.pkeys);
  return true;
}

bool Fill(const CaAttributes& adapter, umad_ca_t& out) {
  out = {.node_type = Raw(adapter.node_type),
         .node_guid = htobe64(Raw(adapter.node_guid)),
         .system_guid = htobe64(Raw(adapter.system_image_guid))};
  CopyText(adapter.name, out.ca_name);
  CopyText(adapter.firmware_version, out.fw_ver);
  CopyText(adapter.model, out.ca_type);
  CopyText(adapter.hardware_version, out.hw_ver);
  for (const PortAttributes& port : adapter.ports) {
    if (port.number >= UMAD_CA_MAX_PORTS) continue;
    umad_port_t*& slot = out.ports[port.number];
    slot = static_cast<umad_port_t*>(std::malloc(sizeof(umad_port_t)));
    if (slot == nullptr || !Fill(adapter.name, port, *slot)) return false;
    out.numports = port.number;
  }
  return true;
}

}  // namespace
}  // namespace madrigal::umad

using namespace madrigal;
using namespace madrigal::umad;

int umad_init() { return 0; }

int umad_done() { return 0; }

int umad_get_cas_names(char cas[][UMAD_CA_NAME_LEN], int max) {
  const NoCancel no_cancel;
  int count = 0;
  for (const std::string& name : AskForNames()) {
    if (count < max && name.size() < UMAD_CA_NAME_LEN) CopyText(name, cas[count++]);
  }
  return count;
}

int umad_get_ca_portguids(const char* ca_name, __be64* portguids, int max) {
  const NoCancel no_cancel;
  const std::optional<CaAttributes> adapter = AskForAdapter(ca_name);
  if (!adapter) return Failure(ENODEV);
  if (portguids == nullptr || adapter->ports.empty()) return 0;
  const int count = adapter->ports.back().number + 1;
  if (count > max) return Failure(ENOMEM);
  std::fill_n(portguids, count, 0);
  for (const PortAttributes& port : adapter->ports)
    portguids[port.number] = htobe64(Raw(port.guid));
  return count;
}

int umad_get_ca(const char* ca_name, umad_ca_t* ca) {
  const NoCancel no_cancel;
  *ca = {};  // So that umad_release_ca() is safe after a failure.
  const std::optional<CaAttributes> adapter = AskForAdapter(ca_name);
  if (!adapter) return Failure(ca_name != nullptr ? ENOENT : ENODEV);
  if (Fill(*adapter, *ca)) return 0;
  umad_release_ca(ca);
  return Failure(ENOMEM);
}

int umad_release_ca(umad_ca_t* ca) {
  if (ca == nullptr) return -ENODEV;
  for (umad_port_t*& port : ca->ports) {
    umad_release_port(port);
    std::free(std::exchange(port, nullptr));
  }
  return 0;
}

int umad_get_port(const char* ca_name, int portnum, umad_port_t* port) {
  const NoCancel no_cancel;
  const std::optional<Choice> choice = AskForChoice(ca_name, portnum);
  if (!choice) return errno == EINVAL ? Failure(EIO) : Failure(ENODEV);
  return Fill(choice->adapter.name, choice->port, *port) ? 0 : Failure(ENOMEM);
}

int umad_release_port(umad_port_t* port) {
  if (port == nullptr) return -ENODEV;
  std::free(std::exchange(port->pkeys, nullptr));
  port->pkeys_size = 0;
  return 0;
}

umad_device_node* umad_get_ca_device_list() {
  const NoCancel no_cancel;
  umad_device_node* head = nullptr;
  umad_device_node** end = &head;
  for (const std::string& name : AskForNames()) {
    // The name follows its node in one block.
    *end =
        static_cast<umad_device_node*>(std::calloc(1, sizeof(umad_device_node) + name.size() + 1));
    if (*end == nullptr) {
      umad_free_ca_device_list(head);
      errno = ENOMEM;
      return nullptr;
    }
    (*end)->ca_name =
        static_cast<const char*>(std::memcpy(*end + 1, name.c_str(), name.size() + 1));
    end = &(*end)->next;
  }
  errno = 0;
  return head;
}

void umad_free_ca_device_list(umad_device_node* head) {
  while (head != nullptr) std::free(std::exchange(head, head->next));
}

int umad_sort_ca_device_list(umad_device_node** head, size_t size) {
  std::vector<umad_device_node*> nodes;
  for (umad_device_node* node = *head; node != nullptr; node = node->next) nodes.push_back(node);
  if (size > 1 && size != nodes.size()) return EINVAL;
  std::ranges::sort(nodes, {},
                    [](const umad_device_node* node) { return std::string_view(node->ca_name); });
  for (umad_device_node* node : nodes) {
    *head = node;
    head = &node->next;
  }
  *head = nullptr;
  return 0;
}
