#include "madrigal/al/al.h"

#include "madrigal/al/base/text.h"
#include "madrigal/al/internal/tree.h"

namespace madrigal {

using namespace internal;

namespace {

void CollectDescendants(const Object& parent, std::vector<Ref<Object>>& descendants) {
  for (Object& child : parent.children()) {
    descendants.emplace_back(&child);
    CollectDescendants(child, descendants);
  }
}

}  // namespace

absl::StatusOr<Address> Av::Query() const {
  return Enter<AvObject>(*this,
                         [](AvObject& av) -> absl::StatusOr<Address> { return av.address(); });
}

absl::Status Av::Modify(const Address& address) const {
  return Enter<AvObject>(*this, [&](AvObject& av) {
    av.set_address(address);
    return absl::OkStatus();
  });
}

absl::StatusOr<Av> Pd::CreateAv(const Address& address) const {
  return Enter<PdObject>(*this, [&](PdObject& pd) -> absl::StatusOr<Av> {
    return HandleTo<Av>(Object::Make<AvObject>(pd, address));
  });
}

absl::StatusOr<Qp> Pd::OpenQp(PortNumber port, QpType type) const {
  return Enter<PdObject>(*this, [&](PdObject& pd) -> absl::StatusOr<Qp> {
    ASSIGN_OR_RETURN(SharedQpObject* const shared,
                     pd.CallProvider([&] { return pd.ca().OpenSharedQp(port, type); }));
    return HandleTo<Qp>(Object::Make<QpObject>(pd, *shared));
  });
}

absl::StatusOr<CaAttributes> Ca::Query() const {
  return Enter<CaObject>(
      *this, [](CaObject& ca) { return ca.CallProvider([&] { return ca.device().Query(); }); });
}

absl::StatusOr<Pd> Ca::AllocatePd() const {
  return Enter<CaObject>(*this, [](CaObject& ca) -> absl::StatusOr<Pd> {
    return HandleTo<Pd>(Object::Make<PdObject>(ca));
  });
}

absl::StatusOr<std::vector<std::string>> Al::ListCas() const {
  return Enter<AlObject>(*this, [](AlObject& al) {
    return al.CallProvider([&] { return al.provider().ListDevices(); });
  });
}

absl::StatusOr<Ca> Al::OpenCa(const std::string& name) const {
  return Enter<AlObject>(*this, [&](AlObject& al) -> absl::StatusOr<Ca> {
    ASSIGN_OR_RETURN(CaObject* const ca, al.OpenCa(name));
    return HandleTo<Ca>(*ca);
  });
}

absl::StatusOr<std::string> Al::DumpTree() const {
  return Enter<AlObject>(*this,
                         [](AlObject& al) -> absl::StatusOr<std::string> { return al.Dump(); });
}

absl::Status Al::Close() const {
  std::vector<Ref<Object>> descendants;
  RETURN_IF_ERROR(Enter<AlObject>(*this, [&](AlObject& al) {
    CollectDescendants(al, descendants);
    return absl::OkStatus();
  }));
  RETURN_IF_ERROR(Destroy());
  std::vector<std::string> held;
  for (const Ref<Object>& object : descendants) {
    const std::string what = object->DescribeHeld();
    if (!what.empty()) held.push_back(fmt::format("{} ({})", object->Name(), what));
  }
  if (held.empty()) return absl::OkStatus();
  return Error(Code::kFailedPrecondition, "the AL is closed, but these were still held: {}",
               Join(held, ", "));
}

}  // namespace madrigal
