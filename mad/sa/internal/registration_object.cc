#include "madrigal/mad/sa/internal/registration_object.h"

#include "madrigal/al/trace/internal/point.h"

namespace madrigal::internal {
namespace {

constexpr size_t kNewsMax = size_t{1} << 16;

}  // namespace

absl::StatusOr<RegistrationObject*> RegistrationObject::Create(Object& client, SaSession& session,
                                                               const SaOptions& sa_options,
                                                               Options options) {
  TRACE_CALL(kMad);
  if (HandleAccess::ObjectOf(options.qp) != nullptr)
    RETURN_IF_ERROR(Resolve<DatagramQpObject>(options.qp, client).status());
  auto& registration = Make<RegistrationObject>(client, session, std::move(options));
  if (absl::Status status =
          registration.CallProvider([&] { return session.Add(registration, sa_options); });
      !status.ok()) {
    registration.BeginDestroy();
    return status;
  }
  return &registration;
}

RegistrationObject::RegistrationObject(Object& client, SaSession& session, Options options)
    : Object("SaRegistration", client), session_(&session), options_(std::move(options)) {
  request = options_.request;
  states = options_.states;
}

absl::StatusOr<McMemberRecord> RegistrationObject::Group() const {
  if (!is_membership()) return WrongKindError();
  if (confirmed_) return QueryIn<McMemberRecord>(confirmed_->bytes).record;
  return outcome_.value_or(absl::UnavailableError("the SA has not confirmed the join yet"));
}

void RegistrationObject::OnConfirmed(const Packet& response) {
  confirmed_ = response;
  const absl::Status attached = is_membership() ? AttachQp(*Group()) : absl::OkStatus();
  if (!alive()) return DetachQp();  // Destroyed while the provider waited.
  if (!attached.ok()) return OnFailed(attached);
  outcome_ = last_told_ = absl::OkStatus();
  Queue(last_told_);
}

void RegistrationObject::OnFailed(const absl::Status& cause) {
  outcome_ = cause;
  if (std::exchange(last_told_, cause).code() != cause.code()) Queue(cause);
}

absl::Status RegistrationObject::AttachQp(const McMemberRecord& group) {
  const std::pair target(group.Get(McMemberRecord::kMgid), group.Get(McMemberRecord::kMlid));
  const bool receives = (states & (McMemberRecord::kFullMember | McMemberRecord::kNonMember)) != 0;
  if (HandleAccess::ObjectOf(options_.qp) == nullptr || !receives || attached_ == target)
    return absl::OkStatus();
  DetachQp();
  RETURN_IF_ERROR(ObjectOf<DatagramQpObject>(options_.qp).Attach(target.first, target.second));
  attached_ = target;
  return absl::OkStatus();
}

void RegistrationObject::DetachQp() {
  if (attached_)
    ObjectOf<DatagramQpObject>(options_.qp).Detach(attached_->first, attached_->second);
  attached_.reset();
}

void RegistrationObject::Queue(std::variant<absl::Status, Notice> news) {
  if (news_.size() == kNewsMax) {
    TRACE_ERROR(kMad, "news_dropped object={}", Name());
    return;
  }
  news_.push_back(std::move(news));
  if (!deliver_.pending()) loop().Post(deliver_);
}

void RegistrationObject::DeliverNext() {
  const std::variant<absl::Status, Notice> news = std::move(news_.front());
  news_.pop_front();
  if (!news_.empty()) loop().Post(deliver_);
  loop().CallUser([&] {
    if (const auto* notice = std::get_if<Notice>(&news)) return options_.on_notice(*notice);
    if (options_.on_change) options_.on_change(std::get<absl::Status>(news));
  });
}

void RegistrationObject::OnDestroying() {
  session_->Remove(*this);
  DetachQp();
  deliver_.Cancel();
  outcome_ = CancelledError();
}

void RegistrationObject::OnDestroyed() {
  session_ = {};
  loop().CallUser([this] { options_ = {}; });
}

}  // namespace madrigal::internal
