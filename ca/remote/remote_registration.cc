#include "madrigal/ca/remote/remote_registration.h"

namespace madrigal::remote {

Register RemoteRegistration::MakeRequest(const Packet& description) const {
  return {id(), ca_, port_, description.bytes, user_.states, internal::ToV1(options_)};
}

absl::Status RemoteRegistration::Open() {
  // Before the call, since the loop may deliver the SA's confirmation before this thread wakes.
  user_.OnPending();
  const std::weak_ptr living = living_;
  RETURN_IF_ERROR(link().Call(MakeRequest(user_.request->Describe())).status());
  if (!living.expired()) NoteOpened();
  return absl::OkStatus();
}

void RemoteRegistration::Restore() {
  user_.OnPending();
  Start(MakeRequest(user_.request->Describe()), [this](const absl::StatusOr<Nothing>& result) {
    if (result.ok()) return;
    user_.OnFailed(result.status());
    RetryLater(result.status());
  });
}

void RemoteRegistration::OnFrame(const Frame& frame) {
  const std::optional<RegistrationNews> news = Decode<RegistrationNews>(frame.message);
  if (frame.type != Type::kRegistrationNews || !news) return;
  switch (news->kind) {
    case RegistrationNews::Kind::kPending:
      return user_.OnPending();
    case RegistrationNews::Kind::kConfirmed:
      return user_.OnConfirmed(Packet::FromBytes(news->bytes));
    case RegistrationNews::Kind::kFailed:
      return user_.OnFailed(ToStatus(news->failure));
    case RegistrationNews::Kind::kNotice:
      return user_.OnNotice(Notice::FromBytes(news->bytes));
  }
}

}  // namespace madrigal::remote
