#include "madrigal/al/trace/internal/point.h"
#include "madrigal/al/verbs/access_flags.h"
#include "madrigal/al/verbs/context.h"

namespace madrigal {

using namespace internal;

namespace {

class MrObject final : public Object {
 public:
  MrObject(VerbsPdObject& pd, ibv_mr* region)
      : Object("Mr", pd),
        local_key(region->lkey),
        remote_key(region->rkey),
        context_(pd.context()),
        region_(region),
        length_(region->length) {}

  const uint32_t local_key;
  const uint32_t remote_key;

 private:
  std::string Details() const override { return fmt::format("{} bytes", length_); }
  void OnDestroyed() override { context_.verbs().DeregisterMr(region_); }

  VerbsObject& context_;
  ibv_mr* const region_;
  const size_t length_;
};

uint32_t KeyOf(const Mr& mr, const uint32_t MrObject::* key) {
  const absl::StatusOr<MrObject*> region = CheckedObjectOf<MrObject>(mr);
  return region.ok() ? (*region)->*key : 0;
}

}  // namespace

absl::StatusOr<Mr> Mr::Register(const Pd& pd, ByteSpan memory, const MemoryAccess& access) {
  TRACE_CALL(kAl);
  if (memory.empty()) return absl::InvalidArgumentError("a region cannot be empty");
  return Enter<PdObject>(pd, [&](PdObject& parent) -> absl::StatusOr<Mr> {
    ASSIGN_OR_RETURN(VerbsPdObject* const domain, VerbsPdObject::Of(parent));
    const bool is_written = access.local_write || access.remote_write || access.remote_atomic;
    ibv_mr* const region = domain->context().verbs().RegisterMr(
        domain->pd(), memory.data(), memory.size(),
        RemoteAccessFlagsOf(access) | (is_written ? unsigned{IBV_ACCESS_LOCAL_WRITE} : 0));
    if (region != nullptr) return HandleTo<Mr>(Object::Make<MrObject>(*domain, region));
    const int error_number = errno;
    absl::Status failure = domain->context().StatusOf(
        error_number, error_number == ENOMEM ? "cannot register the memory (see ulimit -l)"
                                             : "cannot register the memory");
    domain->RetireIfUnused();
    return failure;
  });
}

// A length that does not fit is made one that no adapter takes.
Sge Mr::SgeOf(ByteView bytes) const {
  return {reinterpret_cast<uintptr_t>(bytes.data()),
          static_cast<uint32_t>(std::min<size_t>(bytes.size(), UINT32_MAX)),
          KeyOf(*this, &MrObject::local_key)};
}

RemoteMemory Mr::RemoteOf(const void* address) const {
  return {reinterpret_cast<uintptr_t>(address), KeyOf(*this, &MrObject::remote_key)};
}

}  // namespace madrigal
