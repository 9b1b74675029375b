// How each width and speed is written in PortInfo.
#pragma once

#include "madrigal/mad/wire/link.h"

namespace madrigal::internal {

struct WidthCode {
  LinkWidth width;
  uint8_t bit;
};

// In order of lanes, which is not the order of bits.
inline constexpr std::array<WidthCode, 5> kWidthCodes{{{LinkWidth::k1x, 0x01},
                                                       {LinkWidth::k2x, 0x10},
                                                       {LinkWidth::k4x, 0x02},
                                                       {LinkWidth::k8x, 0x04},
                                                       {LinkWidth::k12x, 0x08}}};

// What the four Active fields hold at one speed. A faster field hides the slower ones.
struct SpeedCode {
  LinkSpeed speed;
  std::string_view name;
  double lane_gbps;
  uint8_t base;
  uint8_t mellanox;
  uint8_t extended;
  uint8_t extended2;
};

// Indexed by LinkSpeed.
inline constexpr std::array<SpeedCode, 9> kSpeedCodes{{
    {LinkSpeed::kSdr, "SDR", 2.5, 1, 0, 0, 0},
    {LinkSpeed::kDdr, "DDR", 5, 2, 0, 0, 0},
    {LinkSpeed::kQdr, "QDR", 10, 4, 0, 0, 0},
    {LinkSpeed::kFdr10, "FDR10", 10, 4, MlnxExtPortInfo::kFdr10, 0, 0},
    {LinkSpeed::kFdr, "FDR", 14, 4, 0, 1, 0},
    {LinkSpeed::kEdr, "EDR", 25, 4, 0, 2, 0},
    {LinkSpeed::kHdr, "HDR", 50, 4, 0, 4, 0},
    {LinkSpeed::kNdr, "NDR", 100, 4, 0, 8, 0},
    {LinkSpeed::kXdr, "XDR", 200, 4, 0, 0, 1},
}};

}  // namespace madrigal::internal
