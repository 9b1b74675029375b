// What a link could run at, whether it was discovered or is simulated.
#pragma once

#include "madrigal/smi/subnet/counters.h"
#include "madrigal/smi/subnet/lookup.h"

namespace madrigal::internal {

// The widths and speeds that one port supports, or has enabled, in the bits of its attributes.
struct RateMasks {
  uint8_t width = 0;
  uint8_t base = 0;
  bool fdr10 = false;
  uint8_t extended = 0;
  uint8_t extended2 = 0;
};

// `capabilities` is the PortInfo of the end port, whose capability masks say which fields count.
// FDR10 is not in PortInfo, so the caller gives it.
RateMasks RateMasksOf(const PortInfo& port, const PortInfo& capabilities, bool fdr10,
                      RateLimit limit);

// The masks are empty if the port did not give its PortInfo. A map does not record whether FDR10 is
// enabled, so FDR10 counts as enabled wherever it is supported.
RateMasks RateMasksOf(const SubnetMap& map, PortRef ref, RateLimit limit);

// The widest width and the fastest speed that both ports have and that `cable` can carry.
// Empty if the ports have no width or no speed in common.
std::optional<LinkRate> BestCommonRate(const RateMasks& one, const RateMasks& other,
                                       std::optional<LinkRate> cable = std::nullopt);

// Whether the link in `ref` is of a kind that is sound below what its ports claim to support: an
// adapter at half of 4xHDR or above, a plane of an XDR port, or a switch's built-in router.
bool MayBeBuiltForItsRate(const SubnetMap& map, PortRef ref);

// What is left for packets after the link's coding.
double DataBytesPerSecond(LinkRate rate);

// The share of `time` that a port has waited to send, by this rise of its PortXmitWait. The
// specification leaves a tick's length open. It is about the time in which four bytes are sent.
double WaitingShare(uint64_t ticks, LinkRate rate, Duration time);

// FDR10 is above QDR, though both are nominally 10 Gb/s a lane.
inline bool IsSlower(LinkRate one, LinkRate other) {
  return std::pair(Gbps(one), one.speed) < std::pair(Gbps(other), other.speed);
}

}  // namespace madrigal::internal
