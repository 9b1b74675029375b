#include "madrigal/mad/datagram_qp.h"

#include "madrigal/al/trace/internal/point.h"
#include "madrigal/mad/internal/datagram_qp_object.h"
#include "madrigal/mad/internal/pool.h"

namespace madrigal {

using namespace internal;

absl::StatusOr<DatagramQp> DatagramQp::Create(const PoolKey& key, PortNumber port,
                                              const DatagramOptions& options) {
  TRACE_CALL(kMad);
  return Enter<PoolKeyObject>(key, [&](PoolKeyObject& object) -> absl::StatusOr<DatagramQp> {
    PdObject& pd = object.pd();
    ASSIGN_OR_RETURN(Domain* const domain, pd.domain());
    const auto open = [&] {
      return domain->OpenChannel(port, options.q_key, options.p_key,
                                 [key] { return ObjectOf<PoolKeyObject>(key).Lend(); });
    };
    ASSIGN_OR_RETURN(std::unique_ptr<DatagramChannel> channel, pd.CallProvider(open));
    return HandleTo<DatagramQp>(Object::Make<DatagramQpObject>(pd, port, std::move(channel)));
  });
}

absl::StatusOr<uint32_t> DatagramQp::QueryNumber() const {
  return Enter<DatagramQpObject>(*this, [](DatagramQpObject& qp) -> absl::StatusOr<uint32_t> {
    if (qp.channel().number() == 0)
      return absl::UnavailableError(
          "this queue pair is out of service: its daemon is away, it has failed, or its P_Key has "
          "left the port's table");
    return qp.channel().number();
  });
}

}  // namespace madrigal
