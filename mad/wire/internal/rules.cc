#include "madrigal/mad/wire/internal/rules.h"

#include "madrigal/mad/wire/rmpp.h"

namespace madrigal::internal {
namespace {

Method ResponseMethod(Method request) {
  if (request == Method::kSet) return Method::kGetResponse;
  if (request == Method::kTrap) return Method::kTrapRepress;
  if (request == Method::kGetTraceTable) return Method::kGetTableResponse;
  return static_cast<Method>(Raw(request) | kResponseBit);
}

}  // namespace

void MakeResponse(ByteSpan mad, MadStatus status) {
  if (!IsResponse(mad)) Write(mad, Header::kMethod, ResponseMethod(MethodOf(mad)));
  Write(mad, Header::kStatus, status);
  if (IsDirected(mad)) Write(mad, DirectedHeader::kReturning, true);
}

bool MakeUnclaimedResponse(ByteSpan mad) {
  if (MethodOf(mad) != Method::kGet && MethodOf(mad) != Method::kSet) return false;
  // A baseboard Get can count as a response already. Sent back as a Get, it would bounce for ever.
  Write(mad, Header::kMethod, Method::kGetResponse);
  MakeResponse(mad, MadStatus::kBadAttribute);
  if (HasRmpp(ClassOf(mad))) Write(mad, RmppHeader::kActive, false);
  return true;
}

bool Takes(const MethodRegistration& registration, ByteView request) {
  return registration.management_class == Raw(ClassOf(request)) &&
         registration.class_version == Read(request, Header::kClassVersion) &&
         registration.methods[Raw(MethodOf(request)) % kResponseBit] &&
         (!HasOui(ClassOf(request)) || registration.oui == Read(request, VendorHeader::kOui));
}

}  // namespace madrigal::internal
