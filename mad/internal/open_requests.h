// The requests that a responder holds and has not answered, by which it knows their repeats.
#pragma once

#include <map>
#include <memory>

#include "madrigal/mad/internal/transfer_key.h"
#include "madrigal/mad/mad.h"

namespace madrigal::internal {

// A MAD may be dropped on any thread, so its entry only goes stale then, and is swept up later.
// There are at most about twice as many entries as the pool has had MADs out.
class OpenRequests {
 public:
  void Add(const Mad& request);
  bool Has(ByteView request, const Address& from) const;
  // Forgets the request that `packet` answers, if it is a response.
  void NoteSent(ByteView packet, const Address& to);
  size_t size() const { return entries_.size(); }

 private:
  std::map<TransferKey, std::weak_ptr<const void>> entries_;
  size_t sweep_at_ = 0;
};

}  // namespace madrigal::internal
