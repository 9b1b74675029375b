#include "madrigal/tools/program/shown_parts.h"

#include <algorithm>

#include "madrigal/al/base/text.h"

namespace madrigal::cli {

using namespace internal;

namespace {

constexpr FabricParts kLinks = FabricPart::kLids | FabricPart::kRates;
constexpr FabricParts kPorts =
    kLinks | FabricPart::kPortStates | FabricPart::kBestRates | FabricPart::kPortSettings;

struct Showing {
  std::string_view programs;
  FabricParts parts;
  std::string_view words{};  // If any are given, one of them must be among the arguments.
};

constexpr Showing kShowings[] = {
    {"smpquery events ibhosts ibswitches ibrouters ibnodes ibping", 0},
    {"saquery ibaddr", FabricPart::kLids},
    {"ibnetdiscover diff graph cables", kLinks},
    {"iblinkinfo", kLinks | FabricPart::kPortStates | FabricPart::kBestRates},
    {"ibstat", kLinks | FabricPart::kPortStates | FabricPart::kFirmware},
    {"ibportstate", kPorts},
    {"doctor", FabricPart::kPortStates | FabricPart::kManagers},
    {"sminfo", FabricPart::kManagers},
    {"perfquery ibqueryerrors", FabricPart::kCounters},
    {"vendstat", FabricPart::kFirmware},
    {"ibtracert ibroute dump_fts dump_lfts dump_mfts", FabricPart::kLids | FabricPart::kRoutes},
    {"check", kPorts | FabricPart::kManagers | FabricPart::kRoutes | FabricPart::kPartitions |
                  FabricPart::kCounters},
    {"routes", FabricPart::kRoutes},
    {"top", FabricPart::kRates | FabricPart::kCounters},
    {"partitions", FabricPart::kPartitions},
    {"ibnetdiscover", FabricPart::kBestRates | FabricPart::kPortSettings, "-f --full"},
    {"smpquery", kPorts, "PortInfo PI PortInfoExtended PIE MlnxExtPortInfo MEPI"},
    {"smpquery", FabricPart::kPortSettings, "SwitchInfo SI"},
    {"smpquery", FabricPart::kPartitions, "PKeyTable PKeys"},
    {"smpquery", FabricPart::kVirtualLanes, "SL2VLTable SL2VL VLArbitration VLArb"},
    {"saquery", kPorts, "PortInfoRecord PIR SwitchInfoRecord SWIR"},
    {"saquery", FabricPart::kPartitions, "PKeyTableRecord PKTR"},
    {"saquery", FabricPart::kVirtualLanes, "SL2VLTableRecord SL2VL VLArbitrationTableRecord VLAR"},
    {"saquery", FabricPart::kRoutes, "LFTRecord LFTR MFTRecord MFTR"},
    {"saquery", FabricPart::kRoutes | FabricPart::kPartitions,
     "PathRecord PR -p --src-to-dst --sgid-to-dgid"},
    {"saquery", FabricPart::kManagers, "SMInfoRecord SMIR -s"},
    {"saquery", FabricPart::kGroups, "MCMemberRecord MCMR ServiceRecord SR -g -m -S"},
};

bool IsAmong(std::string_view word, std::string_view list) {
  return std::ranges::any_of(Words(list), [&](std::string_view listed) {
    return word.starts_with('-') ? SplitOnce(word, '=').first == listed
                                 : EqualsIgnoringCase(word, listed);
  });
}

}  // namespace

FabricParts PartsShownBy(std::string_view program, std::span<const std::string> words) {
  std::optional<FabricParts> shown;
  for (const Showing& row : kShowings) {
    const auto is_named = [&](const std::string& word) { return IsAmong(word, row.words); };
    if (IsAmong(program, row.programs) &&
        (row.words.empty() || std::ranges::any_of(words, is_named)))
      shown = shown.value_or(0) | row.parts;
  }
  return shown.value_or(FabricPart::kAll);
}

}  // namespace madrigal::cli
