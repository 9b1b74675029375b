#include "madrigal/mad/internal/target_windows.h"

#include "madrigal/mad/internal/transaction.h"
#include "madrigal/mad/wire/smp.h"

namespace madrigal::internal {
namespace {

// A hash that is the same in every run. Two targets that collided would only share a window.
uint64_t TargetOf(ByteView mad, const Address& to) {
  uint64_t hash = uint64_t{to.qp} << 16 | Raw(to.lid);
  const auto mix = [&hash](uint64_t value) {
    hash *= 0x9E37'79B9'7F4A'7C15;
    hash = (hash ^ hash >> 32) + value;
  };
  if (to.global) {
    mix(to.global->gid.prefix);
    mix(Raw(to.global->gid.guid));
  }
  if (IsDirected(mad)) {
    const size_t hops =
        std::min<size_t>(Read(mad, DirectedHeader::kHopCount), DirectedHeader::kHopsMax);
    for (const uint8_t port : mad.subspan(DirectedHeader::kInitialPathOffset + 1, hops)) mix(port);
  }
  return hash;
}

}  // namespace

bool TargetWindows::Enter(Transaction& request) {
  if (slots_ == 0) return true;
  Window& window = WindowOf(TargetOf(request.packet(), request.to()));
  if (window.slots_taken == slots_) {
    window.waiting.PushBack(request);
    return false;
  }
  ++window.slots_taken;
  request.set_window(window);
  return true;
}

Transaction* TargetWindows::Leave(Window& window) {
  if (!window.waiting.empty()) {
    Transaction& next = window.waiting.PopFront();
    next.set_window(window);
    return &next;
  }
  if (--window.slots_taken == 0) spares_.push_back(windows_.extract(window.target));
  return nullptr;
}

TargetWindows::Window& TargetWindows::WindowOf(uint64_t target) {
  auto entry = windows_.find(target);
  if (entry != windows_.end()) return entry->second;
  if (spares_.empty()) {
    entry = windows_.try_emplace(target).first;
  } else {
    spares_.back().key() = target;
    entry = windows_.insert(std::move(spares_.back())).position;
    spares_.pop_back();
  }
  entry->second.target = target;
  return entry->second;
}

}  // namespace madrigal::internal
