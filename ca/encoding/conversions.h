// Converts the library's structures to and from their version 1 layouts. A member that version 1
// does not have is left out, and comes back with its default.
#pragma once

#include "madrigal/al/provider/provider.h"
#include "madrigal/ca/encoding/attributes.h"
#include "madrigal/ca/encoding/fabric_change.h"
#include "madrigal/ca/protocol/protocol.h"
#include "madrigal/mad/sa/sa_client.h"

namespace madrigal::internal {

v1::MethodRegistration ToV1(const MethodRegistration& value);
MethodRegistration FromV1(const v1::MethodRegistration& value);

v1::SimFaults ToV1(const SimFaults& value);
SimFaults FromV1(const v1::SimFaults& value);

remote::ChangeFabric ToMessage(const FabricChange& value);
FabricChange FromMessage(const remote::ChangeFabric& message);

v1::SaOptions ToV1(const SaOptions& value);
SaOptions FromV1(const v1::SaOptions& value);

EncodedStatus EncodeStatus(const absl::Status& status);
absl::Status ToStatus(const EncodedStatus& encoded);

}  // namespace madrigal::internal

namespace madrigal::remote {

using internal::EncodeStatus;
using internal::ToStatus;

}  // namespace madrigal::remote
