#include "madrigal/ca/remote/remote_registration.h"

namespace madrigal::remote {

absl::Status RemoteRegistration::Establish() {
  const Packet request = user_.request->Describe();
  absl::Status status =
      link().Call(Register{id(), ca_, port_, request.bytes, user_.states, options_}).status();
  if (status.ok()) {
    user_.OnPending();
  } else {
    user_.OnFailed(status);
  }
  return status;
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
