#include "madrigal/ca/server/outbox.h"

#include "madrigal/al/base/status.h"
#include "madrigal/mad/wire/internal/keys.h"
#include "madrigal/mad/wire/internal/rules.h"

namespace madrigal::daemon {

using namespace internal;

size_t Outbox::queued_bytes() const {
  return stream_.queued_bytes() + (diverted() ? deliveries_->queued_bytes() : 0);
}

bool Outbox::HasRoom() {
  if (queued_bytes() < limits_.queued_bytes) return true;
  cut_off_(Error(Code::kResourceExhausted,
                 "it has left {} bytes unread, which is past limits.queued_bytes", queued_bytes()));
  return false;
}

void Outbox::Deliver(remote::Received received, bool reassembled) {
  // The fabric can send requests without end, and their senders will try again.
  if (queued_bytes() > limits_.queued_bytes / 2 && !IsResponse(received.mad)) {
    ++traffic_.dropped;
    return;
  }
  ++traffic_.received;
  std::vector<uint8_t> blanked;
  if (read_only_) {
    blanked.assign(received.mad.begin(), received.mad.end());
    blanked.resize(std::max(blanked.size(), kMadSize));
    BlankKeys(blanked, reassembled);
    received.mad = ByteView(blanked).first(received.mad.size());
  }
  Put(mad_stream(), received);
}

void Outbox::Deliver(const remote::Expired& expired) {
  ++traffic_.timeouts;
  Put(mad_stream(), expired);
}

void Outbox::EndDeliveries() const {
  if (diverted()) deliveries_->End();
}

}  // namespace madrigal::daemon
