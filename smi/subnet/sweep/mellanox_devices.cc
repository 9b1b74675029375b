#include "madrigal/smi/subnet/sweep/mellanox_devices.h"

#include <algorithm>
#include <span>

#include "madrigal/mad/wire/internal/general_info.h"

namespace madrigal::internal {
namespace {

struct DeviceRange {
  uint16_t first;
  uint16_t last = first;
};

constexpr DeviceRange kSinceSwitchX[] = {
    {0xC738, 0xC73B}, {0xC839}, {0xCB20}, {0xCF08, 0xCF09}, {0xD2F0}};
constexpr DeviceRange kSinceConnectX3[] = {{0x1003, 0x101B}, {0xA2D2}};
constexpr DeviceRange kNewerDevices[] = {{0x101C, 0x1025}, {0xA2D3, 0xA2DF}, {0xD2F1, 0xD2F4}};
constexpr DeviceRange kBullDevices[] = {{0x1B02, 0x1BF0}};
constexpr DeviceRange kBullDevicesOfStock[] = {
    {0x1B02},         {0x1B33},         {0x1B40, 0x1B41}, {0x1B50}, {0x1B60, 0x1B61},
    {0x1B73},         {0x1B83},         {0x1B93, 0x1B94}, {0x1BA0}, {0x1BB4, 0x1BB5},
    {0x1BC4, 0x1BC6}, {0x1BD0, 0x1BD5}, {0x1BF0}};

bool IsDeviceIn(std::span<const DeviceRange> ranges, uint16_t device) {
  return std::ranges::any_of(
      ranges, [&](DeviceRange range) { return device >= range.first && device <= range.last; });
}

}  // namespace

bool KnowsMellanoxPortInfo(uint32_t vendor, uint16_t device) {
  return StockAsksForMellanoxPortInfo(vendor, device) ||
         (vendor == kMellanoxVendorId && IsDeviceIn(kNewerDevices, device)) ||
         (vendor == kBullVendorId && IsDeviceIn(kBullDevices, device));
}

bool StockAsksForMellanoxPortInfo(uint32_t vendor, uint16_t device) {
  return IsDeviceIn(kSinceSwitchX, device) || IsDeviceIn(kSinceConnectX3, device) ||
         (vendor == kBullVendorId && IsDeviceIn(kBullDevicesOfStock, device));
}

}  // namespace madrigal::internal
