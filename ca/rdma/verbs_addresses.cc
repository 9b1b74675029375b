#include "madrigal/ca/rdma/verbs_addresses.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/provider/verbs_address.h"

namespace madrigal::internal {
namespace {

constexpr size_t kRecentMax = 64;

}  // namespace

absl::StatusOr<std::shared_ptr<AddressHandle>> VerbsAddresses::HandleFor(const Outgoing& outgoing) {
  const auto fits = [&](const std::shared_ptr<AddressHandle>& known) {
    return known != nullptr && known->pd == pd_ && known->port == port_ &&
           known->address == outgoing.to;
  };
  if (outgoing.address_handle != nullptr) {
    std::shared_ptr<AddressHandle> own =
        std::static_pointer_cast<AddressHandle>(*outgoing.address_handle);
    if (!fits(own)) {
      ASSIGN_OR_RETURN(own, Create(outgoing.to));
    }
    *outgoing.address_handle = own;
    return own;
  }
  if (const auto known = std::ranges::find_if(recent_, fits); known != recent_.end()) return *known;
  ASSIGN_OR_RETURN(std::shared_ptr<AddressHandle> created, Create(outgoing.to));
  if (recent_.size() == kRecentMax) recent_.erase(recent_.begin());
  return recent_.emplace_back(std::move(created));
}

absl::StatusOr<std::shared_ptr<AddressHandle>> VerbsAddresses::Create(
    const Address& address) const {
  ibv_ah_attr attributes = AhAttributesOf(address, port_);
  ibv_ah* const handle = verbs_.CreateAh(pd_.get(), attributes);
  if (handle == nullptr) {
    const absl::Status error = SystemError(
        errno, address.global
                   ? "cannot make an address handle"
                   : "cannot make an address handle (RoCE and some virtual functions need a GID)");
    return absl::IsInvalidArgument(error) ? error : absl::UnavailableError(error.message());
  }
  return std::make_shared<AddressHandle>(
      AddressHandle{pd_, port_, address, {handle, std::bind_front(&Verbs::DestroyAh, &verbs_)}});
}

Address VerbsAddresses::SourceOf(ibv_wc completion, ByteSpan grh) const {
  Address from{.lid = Lid{completion.slid},
               .qp = completion.src_qp,
               .sl = completion.sl,
               .path_bits = completion.dlid_path_bits};
  if ((completion.wc_flags & IBV_WC_GRH) == 0) return from;
  auto* const header = reinterpret_cast<ibv_grh*>(grh.data());
  ibv_ah_attr reply{};
  if (ibv_init_ah_from_wc(pd_->context, port_, &completion, header, &reply) == 0) {
    from.global = {GidFromBytes(reply.grh.dgid.raw), reply.grh.sgid_index, reply.grh.hop_limit,
                   reply.grh.traffic_class, reply.grh.flow_label};
  } else {
    // It came to a group's GID, which is none of the port's own.
    from.global = GlobalRoute{.gid = GidFromBytes(header->sgid.raw)};
  }
  return from;
}

}  // namespace madrigal::internal
