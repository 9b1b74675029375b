#include "madrigal/ca/sim/manager/sm/partitions_file.h"

#include <absl/strings/ascii.h>

#include "madrigal/al/base/scanner.h"
#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text_file.h"
#include "madrigal/mad/wire/internal/mgid.h"

namespace madrigal::internal {
namespace {

using Group = McMemberRecord;

// A port's table holds far fewer, and each one adds to the work for every port.
constexpr size_t kPartitionsMax = 4096;
constexpr size_t kPlannedGroupsMax = 4096;  // What the switches' tables hold.
constexpr uint32_t kIpoibQKey = 0xB1B;
constexpr size_t kPartitionWarningsMax = 20;
constexpr NodeType kEveryType[] = {NodeType::kCa, NodeType::kSwitch, NodeType::kRouter};

constexpr std::pair<std::string_view, FieldInfo> kGroupFlags[] = {
    {"rate", Group::kRate},          {"mtu", Group::kMtu},    {"sl", Group::kSl},
    {"scope", Group::kScope},        {"Q_Key", Group::kQKey}, {"TClass", Group::kTrafficClass},
    {"FlowLabel", Group::kFlowLabel}};

struct Setting {
  explicit Setting(std::string_view text)
      : name(Trim(SplitOnce(text, '=').first)), value(Trim(SplitOnce(text, '=').second)) {}

  std::string_view name;
  std::string_view value;
};

// OpenSM takes any beginning of a word for the word.
bool Abbreviates(std::string_view text, std::string_view word) {
  return !text.empty() && EqualsIgnoringCase(text, word.substr(0, text.size()));
}

// A partition's flags, which its groups inherit.
struct GroupFlags {
  Group group;
  uint16_t scopes = 0;  // A bit for each that is named.
};

// One group for each scope. An IP group's GID holds its P_Key.
void AddGroups(GroupFlags flags, Gid mgid, std::vector<Group>& groups) {
  Group& group = flags.group;
  if (IsIpGroup(mgid)) {
    mgid.prefix = (mgid.prefix & ~uint64_t{0xFFFF'0000}) | uint64_t{group.Get(Group::kPKey)} << 16;
    if (group.Get(Group::kQKey) == 0) group.Set(Group::kQKey, kIpoibQKey);
  }
  const unsigned scopes = flags.scopes != 0 ? flags.scopes : 1U << kLinkLocalScope;
  for (uint8_t scope = 0; scope < 16; ++scope) {
    if ((scopes >> scope & 1) == 0) continue;
    mgid.prefix = (mgid.prefix & ~(uint64_t{0xF} << 48)) | uint64_t{scope} << 48;
    groups.push_back(group.Set(Group::kScope, scope).Set(Group::kMgid, mgid));
  }
}

class PartitionsReader {
 public:
  explicit PartitionsReader(std::string_view file_name) : file_name_(file_name) {
    Partition& usual = plan_.partitions[kDefaultPartition];
    usual.name = "Default";
    by_name_[usual.name] = kDefaultPartition;
    for (const NodeType type : kEveryType) usual.by_type[type] = {};
  }

  absl::Status ReadLine(std::string_view line, int number) {
    line_ = number;
    if (IsPasteDebris(line)) return absl::OkStatus();
    const std::vector<std::string_view> pieces = Split(SplitOnce(line, '#').first, ';');
    for (size_t index = 0; index < pieces.size(); ++index) {
      RETURN_IF_ERROR(ReadPiece(Trim(pieces[index])));
      if (plan_.groups.size() > kPlannedGroupsMax) {
        return Error(Code::kResourceExhausted, "there are more than the limit of {} groups",
                     kPlannedGroupsMax);
      }
      if (index + 1 < pieces.size()) number_.reset();
    }
    return absl::OkStatus();
  }

  PartitionPlan Finish() && {
    if (rule_count_ == 0) {
      plan_.warnings.push_back(
          fmt::format("{} names no member, so every port but the manager's is a limited one",
                      Escaped(file_name_)));
    }
    return std::move(plan_);
  }

 private:
  absl::Status ReadPiece(std::string_view text) {
    if (text.empty()) return absl::OkStatus();
    if (!number_) {
      if (!Has(text, ":"))
        return Error(Code::kInvalidArgument, "expected NAME=PKEY : PORTS ; in {}", Quoted(text));
      RETURN_IF_ERROR(ReadDefinition(SplitOnce(text, ':').first));
      text = Trim(SplitOnce(text, ':').second);
    }
    const uint16_t number = number_.value_or(0);
    if (Setting(text).name == "mgid") return ReadGroup(text);
    for (const std::string_view member : Split(text, ','))
      RETURN_IF_ERROR(ReadMember(Setting(member), plan_.partitions[number]));
    return absl::OkStatus();
  }

  absl::Status ReadDefinition(std::string_view text) {
    const std::vector<std::string_view> words = Split(text, ',');
    ASSIGN_OR_RETURN(const uint16_t number, Define(Setting(words.empty() ? "" : words[0])));
    number_ = number;
    usual_ = {};
    flags_ = {BroadcastGroupOf(number).Set(Group::kQKey, 0)};
    bool has_ipoib = false;
    for (size_t index = 1; index < words.size(); ++index) {
      const Setting flag(words[index]);
      if (flag.name == "ipoib") {
        has_ipoib = true;
      } else if (flag.name == "indx0") {
        usual_.comes_first = true;
      } else if (flag.name == "defmember") {
        usual_.is_full = IsFull(flag.value);
      } else {
        RETURN_IF_ERROR(ReadGroupFlag(flag, flags_));
      }
    }
    if (has_ipoib) AddGroups(flags_, flags_.group.Get(Group::kMgid), plan_.groups);
    return absl::OkStatus();
  }

  // Without a key, a known name means that partition, and a new one takes the lowest free number.
  absl::StatusOr<uint16_t> Define(Setting head) {
    if (head.value.empty() && !head.name.empty() &&
        absl::ascii_isdigit(static_cast<unsigned char>(head.name[0])))
      std::swap(head.name, head.value);
    const std::optional<uint64_t> key = head.value.empty() ? 0 : ParseNumber(head.value);
    if (!key || *key > UINT16_MAX)
      return Error(Code::kInvalidArgument, "{} is not a P_Key", Quoted(head.value));
    uint16_t number = PartitionOf(static_cast<uint16_t>(*key));
    const auto known = by_name_.find(std::string(head.name));
    if (number == 0 && known != by_name_.end() && !head.name.empty()) return known->second;
    while (number == 0 && plan_.partitions.contains(next_free_)) ++next_free_;
    if (number == 0) number = next_free_;
    if (plan_.partitions.size() == kPartitionsMax && !plan_.partitions.contains(number))
      return Error(Code::kResourceExhausted, "there are more than the limit of {} partitions",
                   kPartitionsMax);
    plan_.partitions.try_emplace(number, Partition{.name = std::string(head.name)});
    by_name_.try_emplace(std::string(head.name), number);
    return number;
  }

  absl::Status ReadMember(Setting member, Partition& partition) {
    if (member.name.empty() || member.name == "NONE") return absl::OkStatus();
    PartitionRule rule = usual_;
    rule.order = ++rule_count_;
    if (!member.value.empty()) rule.is_full = IsFull(member.value);
    constexpr std::string_view kWords[] = {"ALL_CAS", "ALL_SWITCHES", "ALL_ROUTERS"};
    for (size_t index = 0; index < std::size(kWords); ++index) {
      if (member.name == "ALL" || member.name == kWords[index])
        partition.by_type[kEveryType[index]] = rule;
    }
    if (member.name == "SELF") partition.for_manager = rule;
    // Virtual adapters are not simulated.
    if (member.name == "ALL" || member.name == "SELF" || member.name == "ALL_VCAS" ||
        std::ranges::count(kWords, member.name) > 0)
      return absl::OkStatus();
    const uint64_t guid = ParseNumber(member.name).value_or(0);
    if (guid == 0) {
      return Error(Code::kInvalidArgument,
                   "{} is no port GUID, nor ALL, ALL_CAS, ALL_SWITCHES, ALL_ROUTERS or SELF; does "
                   "the partition before it lack its ';'?",
                   Quoted(member.name));
    }
    partition.by_guid[Guid{guid}] = rule;
    return absl::OkStatus();
  }

  absl::Status ReadGroup(std::string_view text) {
    const std::vector<std::string_view> words = Split(text, ',');
    const std::optional<Gid> mgid = ParseGid(Setting(words[0]).value);
    if (!mgid || !IsMgid(*mgid))
      return Error(Code::kInvalidArgument, "{} is not a multicast GID", Quoted(words[0]));
    GroupFlags flags = flags_;
    flags.group.Set(Group::kTrafficClass, 0);  // The one flag that OpenSM does not hand down.
    for (size_t index = 1; index < words.size(); ++index)
      RETURN_IF_ERROR(ReadGroupFlag(Setting(words[index]), flags));
    if (IsIpGroup(*mgid) && (flags.group.Get(Group::kRate) != flags_.group.Get(Group::kRate) ||
                             flags.group.Get(Group::kMtu) != flags_.group.Get(Group::kMtu))) {
      Warn("an IP group must have its partition's rate and MTU, so this one is passed over");
    } else {
      AddGroups(flags, *mgid, plan_.groups);
    }
    return absl::OkStatus();
  }

  absl::Status ReadGroupFlag(Setting flag, GroupFlags& flags) {
    for (const auto& [name, field] : kGroupFlags) {
      if (!EqualsIgnoringCase(name, flag.name)) continue;
      const std::optional<uint64_t> value = ParseNumber(flag.value);
      if (!value || *value >> field.width != 0)
        return Error(Code::kInvalidArgument, "{} is not a value for {}", Quoted(flag.value), name);
      WriteBits(flags.group.bytes, field.bit, field.width, *value);
      if (name == "scope") flags.scopes |= static_cast<uint16_t>(1U << *value);
      return absl::OkStatus();
    }
    if (!flag.name.empty()) Warn(fmt::format("the flag {} is passed over", Quoted(flag.name)));
    return absl::OkStatus();
  }

  // "both" gives a port two keys only if OpenSM is set to allow that, and otherwise the full one.
  bool IsFull(std::string_view membership) {
    if (Abbreviates(membership, "full") || Abbreviates(membership, "both")) return true;
    if (!Abbreviates(membership, "limited"))
      Warn(
          fmt::format("{} is no kind of membership, and is taken for limited", Quoted(membership)));
    return false;
  }

  void Warn(std::string_view text) {
    if (plan_.warnings.size() < kPartitionWarningsMax)
      plan_.warnings.push_back(fmt::format("{}:{}: {}", Escaped(file_name_), line_, text));
  }

  const std::string_view file_name_;
  int line_ = 0;
  PartitionPlan plan_;
  std::map<std::string, uint16_t> by_name_;
  uint16_t next_free_ = 1;
  size_t rule_count_ = 0;
  // Of the definition that is open.
  std::optional<uint16_t> number_;
  PartitionRule usual_;
  GroupFlags flags_;
};

}  // namespace

McMemberRecord BroadcastGroupOf(uint16_t partition) {
  const uint16_t p_key = AsFullMember(partition);
  return Group()
      .Set(Group::kMgid, {0xFF12'401B'0000'0000 | uint64_t{p_key} << 16, Guid{0xFFFF'FFFF}})
      .Set(Group::kQKey, kIpoibQKey)
      .Set(Group::kPKey, p_key)
      .Set(Group::kScope, kLinkLocalScope)
      .Set(Group::kMtuSelector, Selector::kExactly)
      .Set(Group::kMtu, Mtu::k2048)
      .Set(Group::kRateSelector, Selector::kExactly)
      .Set(Group::kRate, 3)  // 10 Gb/s.
      .Set(Group::kPacketLifetimeSelector, Selector::kExactly)
      .Set(Group::kPacketLifetime, 18);
}

absl::StatusOr<PartitionPlan> LoadPartitions(const std::string& path) {
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path, kPartitionsFileBytesMax));
  return ParsePartitions(path, text);
}

absl::StatusOr<PartitionPlan> ParsePartitions(std::string_view name, std::string_view text) {
  PartitionsReader reader(name);
  RETURN_IF_ERROR(ForEachLine(name, text, [&](std::string_view line, int number) {
    return reader.ReadLine(line, number);
  }));
  return std::move(reader).Finish();
}

}  // namespace madrigal::internal
