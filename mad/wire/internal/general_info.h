// Mellanox's vendor class, in which its firmware tells its version.
#pragma once

#include "madrigal/mad/wire/header.h"

namespace madrigal::internal {

inline constexpr uint32_t kMellanoxVendorId = 0x0002C9;
inline constexpr uint32_t kBullVendorId = 0x00119F;  // Bull sells Mellanox's chips under this id.
inline constexpr ManagementClass kMellanoxClass{0x0A};

constexpr bool HasMellanoxClass(uint32_t vendor_id) {
  return vendor_id == kMellanoxVendorId || vendor_id == kBullVendorId;
}

// Since InfiniScale IV the version is in the extended fields. The date is in decimal digits.
struct GeneralInfo : Layout<GeneralInfo, 136> {
  static constexpr AttributeId kId{0x0017};
  static constexpr ManagementClass kManagementClass = kMellanoxClass;

  static constexpr F<uint64_t> kVendorKey{"vendor_key", "VKey", 0, 64, FieldFormat::kKey};
  static constexpr F<uint16_t> kHardwareRevision{"hardware_revision", "hw_dev_rev", 64, 16};
  static constexpr F<uint16_t> kDeviceId{"device_id", "hw_dev_id", 80, 16};
  static constexpr F<uint32_t> kUptime{"uptime", "hw_uptime", 288, 32};
  static constexpr F<uint8_t> kMajor{"major", "fw_major", 328, 8};
  static constexpr F<uint8_t> kMinor{"minor", "fw_minor", 336, 8};
  static constexpr F<uint8_t> kSubMinor{"sub_minor", "fw_sub_minor", 344, 8};
  static constexpr F<uint32_t> kBuildId{"build_id", "fw_build_id", 352, 32};
  static constexpr F<uint8_t> kMonth{"month", "fw_month", 384, 8};
  static constexpr F<uint8_t> kDay{"day", "fw_day", 392, 8};
  static constexpr F<uint16_t> kYear{"year", "fw_year", 400, 16};
  static constexpr F<uint16_t> kHour{"hour", "fw_hour", 432, 16};
  static constexpr F<std::string> kPsid{"psid", "fw_psid", 448, 128, FieldFormat::kText};
  static constexpr F<uint32_t> kIniVersion{"ini_version", "fw_ini_ver", 576, 32};
  static constexpr F<uint32_t> kExtendedMajor{"extended_major", "ext_major", 608, 32};
  static constexpr F<uint32_t> kExtendedMinor{"extended_minor", "ext_minor", 640, 32};
  static constexpr F<uint32_t> kExtendedSubMinor{"extended_sub_minor", "ext_sub_minor", 672, 32};
  static constexpr F<uint8_t> kSoftwareMajor{"software_major", "sw_major", 840, 8};
  static constexpr F<uint8_t> kSoftwareMinor{"software_minor", "sw_minor", 848, 8};
  static constexpr F<uint8_t> kSoftwareSubMinor{"software_sub_minor", "sw_sub_minor", 856, 8};
  // The bits between them are not known.
  static constexpr auto kFields = FieldList(
      kVendorKey, kHardwareRevision, kDeviceId, kUptime, kMajor, kMinor, kSubMinor, kBuildId,
      kMonth, kDay, kYear, kHour, kPsid, kIniVersion, kExtendedMajor, kExtendedMinor,
      kExtendedSubMinor, kSoftwareMajor, kSoftwareMinor, kSoftwareSubMinor);
};

// "28.40.1000".
inline std::string FirmwareVersionIn(const GeneralInfo& info) {
  const bool is_extended = info.Get(GeneralInfo::kExtendedMajor) != 0;
  const auto part = [&](const auto& extended, const auto& plain) {
    return std::to_string(is_extended ? info.Get(extended) : uint32_t{info.Get(plain)});
  };
  return part(GeneralInfo::kExtendedMajor, GeneralInfo::kMajor) + "." +
         part(GeneralInfo::kExtendedMinor, GeneralInfo::kMinor) + "." +
         part(GeneralInfo::kExtendedSubMinor, GeneralInfo::kSubMinor);
}

}  // namespace madrigal::internal
