// What a program can ask about the adapter and its ports. Each call asks the daemon afresh.

#include <endian.h>

#include "madrigal/ca/transport/qp_attributes.h"
#include "madrigal/tools/dropin/verbs/context.h"

#undef ibv_query_port

namespace madrigal::verbs {
namespace {

using namespace transport;

// The caller's structure may be of an older or a newer release than ours.
template <typename T>
void CopyOut(const T& ours, void* theirs, size_t size) {
  std::memset(theirs, 0, size);
  std::memcpy(theirs, &ours, std::min(size, sizeof(ours)));
}

int QueryDeviceEx(ibv_context* context, const ibv_query_device_ex_input* input,
                  ibv_device_attr_ex* device, size_t size) {
  if (input != nullptr && input->comp_mask != 0) return Fail(EINVAL);
  ibv_device_attr_ex ours{};
  if (const int error_number = ibv_query_device(context, &ours.orig_attr)) return error_number;
  ours.device_cap_flags_ex = ours.orig_attr.device_cap_flags;
  ours.phys_port_cnt_ex = ours.orig_attr.phys_port_cnt;
  CopyOut(ours, device, size);
  return 0;
}

int QueryPortOfSize(ibv_context* context, uint8_t number, ibv_port_attr* port, size_t size) {
  ibv_port_attr ours{};
  if (const int error_number = Adapter::Of(context).QueryPort(number, ours))
    return Fail(error_number);
  CopyOut(ours, port, size);
  return 0;
}

struct PortTables {
  std::vector<uint16_t> p_keys;
  std::vector<Gid> gids;  // Those that are in use.
  size_t gid_capacity;
};

// On failure nothing, with the cause in errno.
std::optional<PortTables> TablesOf(ibv_context* context, uint32_t number) {
  remote::VerbsAttributes all;
  if (Fail(Adapter::Of(context).Query(all)) != 0) return std::nullopt;
  if (number >= 1 && number <= all.ports.size()) {
    const v1::PortAttributes& port = all.adapter.ports[number - 1];
    return PortTables{port.p_keys, port.gids,
                      std::max<size_t>(all.ports[number - 1].guid_capacity, 1)};
  }
  errno = EINVAL;
  return std::nullopt;
}

}  // namespace

void SetQueryOperations(verbs_context& operations) {
  operations.query_device_ex = QueryDeviceEx;
  operations.query_port = QueryPortOfSize;
}

}  // namespace madrigal::verbs

using madrigal::verbs::Fail;

int ibv_query_device(ibv_context* context, ibv_device_attr* device_attr) {
  return Fail(madrigal::transport::Adapter::Of(context).QueryDevice(*device_attr));
}

// Programs of before 2018 have a structure that ends with the flags.
int ibv_query_port(ibv_context* context, uint8_t port_num, _compat_ibv_port_attr* port_attr) {
  return madrigal::verbs::QueryPortOfSize(context, port_num,
                                          reinterpret_cast<ibv_port_attr*>(port_attr),
                                          offsetof(ibv_port_attr, port_cap_flags2));
}

int _ibv_query_gid_ex(ibv_context* context, uint32_t port_num, uint32_t gid_index,
                      ibv_gid_entry* entry, uint32_t flags, size_t entry_size) {
  const auto port = madrigal::verbs::TablesOf(context, port_num);
  if (!port) return errno;
  if (flags != 0 || gid_index >= port->gid_capacity) return Fail(EINVAL);
  if (gid_index >= port->gids.size()) return Fail(ENODATA);
  const ibv_gid_entry ours{madrigal::transport::ToVerbs(port->gids[gid_index]), gid_index, port_num,
                           IBV_GID_TYPE_IB};
  madrigal::verbs::CopyOut(ours, entry, entry_size);
  return 0;
}

// A port has one GID.
ssize_t _ibv_query_gid_table(ibv_context* context, ibv_gid_entry* entries, size_t max_entries,
                             uint32_t flags, size_t entry_size) {
  ibv_device_attr device{};
  if (const int error_number = ibv_query_device(context, &device)) return -error_number;
  if (max_entries < device.phys_port_cnt) return -Fail(EINVAL);
  for (uint32_t index = 0; index < device.phys_port_cnt; ++index) {
    auto* const entry =
        reinterpret_cast<ibv_gid_entry*>(reinterpret_cast<char*>(entries) + index * entry_size);
    if (const int error_number = _ibv_query_gid_ex(context, index + 1, 0, entry, flags, entry_size))
      return -error_number;
  }
  return device.phys_port_cnt;
}

int ibv_query_gid(ibv_context* context, uint8_t port_num, int index, ibv_gid* gid) {
  ibv_gid_entry entry{};
  const int error_number =
      ibv_query_gid_ex(context, port_num, static_cast<uint32_t>(index), &entry, 0);
  if (error_number != 0 && error_number != ENODATA) return -1;
  *gid = entry.gid;  // An entry that is not in use reads as zero.
  return 0;
}

int ibv_query_pkey(ibv_context* context, uint8_t port_num, int index, __be16* pkey) {
  const auto port = madrigal::verbs::TablesOf(context, port_num);
  if (!port) return -1;
  if (index < 0 || index >= std::ssize(port->p_keys)) return errno = EINVAL, -1;
  *pkey = htobe16(port->p_keys[static_cast<size_t>(index)]);
  return 0;
}

int ibv_get_pkey_index(ibv_context* context, uint8_t port_num, __be16 pkey) {
  const auto port = madrigal::verbs::TablesOf(context, port_num);
  if (!port) return -1;
  const auto found = std::ranges::find(port->p_keys, be16toh(pkey));
  if (found == port->p_keys.end()) return errno = ENOENT, -1;
  return static_cast<int>(found - port->p_keys.begin());
}

// Only the last word of a write is sure to be written last.
int ibv_query_qp_data_in_order(ibv_qp* /*qp*/, ibv_wr_opcode /*op*/, uint32_t /*flags*/) {
  return 0;
}
