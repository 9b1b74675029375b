#include "madrigal/mad/internal/open_requests.h"

#include "madrigal/mad/internal/pool.h"

namespace madrigal::internal {

void OpenRequests::Add(const Mad& request) {
  if (entries_.size() >= sweep_at_) {
    std::erase_if(entries_, [](const auto& entry) { return entry.second.expired(); });
    sweep_at_ = 2 * entries_.size() + 16;
  }
  std::shared_ptr<const void>& token = MadAccess::BufferOf(request).token;
  token = std::make_shared<bool>();
  entries_[TransferKey::OfReceived(MadAccess::FirstPacket(request), request.source())] = token;
}

bool OpenRequests::Has(ByteView request, const Address& from) const {
  const auto entry = entries_.find(TransferKey::OfReceived(request, from));
  return entry != entries_.end() && !entry->second.expired();
}

void OpenRequests::NoteSent(ByteView packet, const Address& to) {
  if (IsResponse(packet)) entries_.erase(TransferKey::OfSent(packet, to));
}

}  // namespace madrigal::internal
