#include "madrigal/tools/program/shown_parts.h"

#include <algorithm>

#include "madrigal/al/base/text.h"

namespace madrigal::cli {

using namespace internal;

namespace {

constexpr PartSet kLinks = Part::kLids | Part::kRates;
constexpr PartSet kPorts = kLinks | Part::kPortStates | Part::kBestRates | Part::kPortSettings;

struct Showing {
  std::string_view programs;
  PartSet parts;
  std::string_view words{};  // If any are given, one of them must be among the arguments.
};

constexpr Showing kShowings[] = {
    {"smpquery events ibhosts ibswitches ibrouters ibnodes ibping", 0},
    {"saquery ibaddr", Part::kLids},
    {"ibnetdiscover diff graph cables", kLinks},
    {"iblinkinfo", kLinks | Part::kPortStates | Part::kBestRates},
    {"ibstat", kLinks | Part::kPortStates | Part::kFirmware},
    {"ibportstate", kPorts},
    {"doctor", Part::kPortStates | Part::kManagers},
    {"sminfo", Part::kManagers},
    {"perfquery ibqueryerrors", Part::kCounters},
    {"vendstat", Part::kFirmware},
    {"ibtracert ibroute dump_fts dump_lfts dump_mfts", Part::kLids | Part::kRoutes},
    {"check", kPorts | Part::kManagers | Part::kRoutes | Part::kPartitions | Part::kCounters},
    {"routes", Part::kRoutes},
    {"top", Part::kRates | Part::kCounters},
    {"partitions", Part::kPartitions},
    {"ibnetdiscover", Part::kBestRates | Part::kPortSettings, "-f --full"},
    {"smpquery", kPorts, "PortInfo PI PortInfoExtended PIE MlnxExtPortInfo MEPI"},
    {"smpquery", Part::kPortSettings, "SwitchInfo SI"},
    {"smpquery", Part::kPartitions, "PKeyTable PKeys"},
    {"smpquery", Part::kVirtualLanes, "SL2VLTable SL2VL VLArbitration VLArb"},
    {"saquery", kPorts, "PortInfoRecord PIR SwitchInfoRecord SWIR"},
    {"saquery", Part::kPartitions, "PKeyTableRecord PKTR"},
    {"saquery", Part::kVirtualLanes, "SL2VLTableRecord SL2VL VLArbitrationTableRecord VLAR"},
    {"saquery", Part::kRoutes, "LFTRecord LFTR MFTRecord MFTR"},
    {"saquery", Part::kRoutes | Part::kPartitions, "PathRecord PR -p --src-to-dst --sgid-to-dgid"},
    {"saquery", Part::kManagers, "SMInfoRecord SMIR -s"},
    {"saquery", Part::kGroups, "MCMemberRecord MCMR ServiceRecord SR -g -m -S"},
};

bool IsAmong(std::string_view word, std::string_view list) {
  return std::ranges::any_of(Words(list), [&](std::string_view listed) {
    return word.starts_with('-') ? SplitOnce(word, '=').first == listed
                                 : EqualsIgnoringCase(word, listed);
  });
}

}  // namespace

PartSet PartsShownBy(std::string_view program, std::span<const std::string> words) {
  std::optional<PartSet> shown;
  for (const Showing& row : kShowings) {
    const auto is_named = [&](const std::string& word) { return IsAmong(word, row.words); };
    if (IsAmong(program, row.programs) &&
        (row.words.empty() || std::ranges::any_of(words, is_named)))
      shown = shown.value_or(0) | row.parts;
  }
  return shown.value_or(Part::kAll);
}

}  // namespace madrigal::cli
