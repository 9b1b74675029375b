#include "madrigal/tools/cli/ctl/ctl_steps.h"

#include <charconv>
#include <thread>

#include "madrigal/al/base/text.h"
#include "madrigal/mad/wire/attributes.h"
#include "madrigal/tools/cli/ctl/ctl_reports.h"

namespace madrigal::cli {
namespace {

using namespace internal;
using remote::DaemonControl;
using Kind = FabricChange::Kind;
// The words that stand where a form has capitals.
using Values = std::vector<std::string>;

absl::StatusOr<Duration> ParseDuration(const std::string& text) {
  constexpr std::pair<std::string_view, double> kUnits[] = {
      {"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};
  constexpr double kHour = 3600e9;
  double number = -1;
  const char* const unit = std::from_chars(text.data(), text.data() + text.size(), number).ptr;
  if (text == "0") return Duration::zero();
  for (const auto& [name, nanoseconds] : kUnits) {
    if (name == unit && number >= 0 && number * nanoseconds <= kHour)
      return Duration(std::llround(number * nanoseconds));
  }
  return UsageError(Quoted(text) + " is not a time of up to an hour, such as 5us, 200ms or 1.5s");
}

Step Apply(FabricChange change) {
  return [change = std::move(change)](const Invocation& invocation, DaemonControl& daemon) {
    absl::Status status = daemon.Apply(change);
    // Either node, or both, may have a name that only our own map knows.
    const std::string node = invocation.MappedNode(change.node);
    const std::string other = invocation.MappedNode(change.other_node);
    for (const auto& words :
         {std::pair(node, change.other_node), {change.node, other}, {node, other}}) {
      if (!absl::IsNotFound(status) || words == std::pair(change.node, change.other_node)) continue;
      FabricChange mapped = change;
      std::tie(mapped.node, mapped.other_node) = words;
      status = daemon.Apply(mapped);
    }
    return status;
  };
}

absl::StatusOr<PortNumber> ParsePort(const std::string& text) {
  const std::optional<uint64_t> port = ParseNumber(text);
  if (!port || *port > UINT8_MAX) return UsageError(Quoted(text) + " is not a port number");
  return static_cast<PortNumber>(*port);
}

absl::StatusOr<double> ParseShare(const std::string& text) {
  const std::optional<double> percent = ParsePercent(text);
  if (percent && *percent >= 0 && *percent <= 100) return *percent;
  return UsageError(Quoted(text) + " is not a percentage from 0 to 100");
}

// The first two values are a node and its port.
absl::StatusOr<Step> ApplyToPort(const Values& values, FabricChange change) {
  change.node = values[0];
  ASSIGN_OR_RETURN(change.port, ParsePort(values[1]));
  return Apply(std::move(change));
}

template <Kind kKind, bool kOn>
absl::StatusOr<Step> SwitchNode(const Values& values) {
  return Apply({kKind, values[0], 0, kOn});
}

template <Kind kKind, bool kOn>
absl::StatusOr<Step> SwitchLink(const Values& values) {
  return ApplyToPort(values, {.kind = kKind, .value = kOn});
}

absl::StatusOr<Step> SetWidth(const Values& values) {
  using enum LinkWidth;
  for (const LinkWidth width : {k1x, k2x, k4x, k8x, k12x}) {
    const std::string lanes = std::to_string(Raw(width));
    if (values[2] == lanes || EqualsIgnoringCase(values[2], lanes + "x"))
      return ApplyToPort(values, {.kind = Kind::kLinkWidth, .value = Raw(width)});
  }
  return UsageError(Quoted(values[2]) + " is not a width: 1x, 2x, 4x, 8x or 12x");
}

absl::StatusOr<Step> SetSpeed(const Values& values) {
  std::vector<std::string> names;
  for (uint8_t speed = 0; speed <= Raw(LinkSpeed::kXdr); ++speed) {
    if (EqualsIgnoringCase(values[2], names.emplace_back(ToString(LinkSpeed{speed}))))
      return ApplyToPort(values, {.kind = Kind::kLinkSpeed, .value = speed});
  }
  return UsageError(Quoted(values[2]) + " is not a speed: " + Join(names, ", "));
}

template <Kind kKind>
absl::StatusOr<Step> ChangeCounter(const Values& values) {
  const std::optional<uint64_t> amount = ParseNumber(values[3]);
  if (!amount) return UsageError(Quoted(values[3]) + " is not an amount");
  return ApplyToPort(values, {.kind = kKind, .value = *amount, .counter = values[2]});
}

// A load may have a second share.
template <Kind kKind>
absl::StatusOr<Step> SetShareOfLink(const Values& values) {
  FabricChange change{kKind};
  ASSIGN_OR_RETURN(change.percent, ParseShare(values[2]));
  ASSIGN_OR_RETURN(change.wait_percent, ParseShare(values.size() > 3 ? values[3] : "0"));
  return ApplyToPort(values, std::move(change));
}

template <Kind kKind>
absl::StatusOr<Step> Recable(const Values& values) {
  ASSIGN_OR_RETURN(const PortNumber other_port, ParsePort(values[3]));
  return ApplyToPort(values, {.kind = kKind, .other_node = values[2], .other_port = other_port});
}

absl::StatusOr<Step> RemoveCable(const Values& values) {
  return ApplyToPort(values, {Kind::kRemoveCable});
}

absl::StatusOr<Step> SetLid(const Values& values) {
  const std::optional<uint64_t> lid = ParseNumber(values[1]);
  if (!lid || *lid > Raw(kLastUnicastLid))
    return UsageError(
        fmt::format("{} is not a LID from 0 to {}", Quoted(values[1]), Raw(kLastUnicastLid)));
  return Apply({Kind::kLid, values[0], 0, *lid});
}

absl::StatusOr<Step> SetGuid(const Values& values) {
  const std::optional<uint64_t> guid = ParseNumber(values[1], 16);
  if (!guid) return UsageError(Quoted(values[1]) + " is not a GUID");
  return Apply({Kind::kGuid, values[0], 0, *guid});
}

absl::StatusOr<AttributeInfo> ParseAttribute(const std::string& text) {
  if (const AttributeInfo* named = FindAttribute(text)) return *named;
  const std::optional<uint64_t> management_class = ParseNumber(SplitOnce(text, ':').first);
  const std::optional<uint64_t> id = ParseNumber(SplitOnce(text, ':').second);
  if (management_class && *management_class <= UINT8_MAX && id && *id <= UINT16_MAX)
    return AttributeInfo{.management_class = static_cast<ManagementClass>(*management_class),
                         .id = static_cast<AttributeId>(*id)};
  return UsageError(Quoted(text) +
                    " is not an attribute, such as PortInfo, PortCounters or 0x04:0x12");
}

absl::StatusOr<Step> LoseAttribute(const Values& values) {
  ASSIGN_OR_RETURN(const AttributeInfo attribute, ParseAttribute(values[1]));
  ASSIGN_OR_RETURN(const double percent, ParseShare(values[2]));
  return Apply({.kind = Kind::kAttributeLoss,
                .node = values[0],
                .value = uint64_t{Raw(attribute.management_class)} << 16 | Raw(attribute.id),
                .percent = percent});
}

template <Kind kKind>
absl::StatusOr<Step> SwitchQuirk(const Values& values) {
  constexpr std::pair<std::string_view, AgentQuirk> kQuirks[] = {
      {"redirect", AgentQuirk::kRedirects},
      {"no-all-port-select", AgentQuirk::kLacksAllPortSelect},
      {"no-extended-counters", AgentQuirk::kLacksExtendedCounters},
      {"connectx-7", AgentQuirk::kCountsLikeConnectX7}};
  std::vector<std::string> names;
  for (const auto& [name, quirk] : kQuirks) {
    if (EqualsIgnoringCase(values[1], name)) return Apply({kKind, values[0], 0, Raw(quirk)});
    names.emplace_back(name);
  }
  return UsageError(Quoted(values[1]) + " is not a quirk: " + Join(names, ", "));
}

Step ChangeFaults(std::function<void(SimFaults&)> change) {
  return [change = std::move(change)](const Invocation&, DaemonControl& daemon) -> absl::Status {
    ASSIGN_OR_RETURN(SimFaults faults, daemon.QueryFaults());
    change(faults);
    return daemon.Apply({.kind = Kind::kFaults, .faults = faults});
  };
}

absl::StatusOr<Step> SetLoss(const Values& values) {
  ASSIGN_OR_RETURN(const double loss, ParseShare(values[0]));
  return ChangeFaults([loss](SimFaults& faults) { faults.loss_percent = loss; });
}

absl::StatusOr<Step> SetDelay(const Values& values) {
  ASSIGN_OR_RETURN(const Duration delay, ParseDuration(values[0]));
  return ChangeFaults([delay](SimFaults& faults) { faults.delay_per_hop = delay; });
}

absl::StatusOr<Step> SlowAgents(const Values& values) {
  ASSIGN_OR_RETURN(const Duration delay, ParseDuration(values[0]));
  const std::optional<uint64_t> count = ParseNumber(values[1]);
  if (!count || *count > UINT32_MAX)
    return UsageError(Quoted(values[1]) + " is not a count of requests");
  return ChangeFaults([delay, queue_max = static_cast<uint32_t>(*count)](SimFaults& faults) {
    faults.agent_delay = delay;
    faults.agent_queue_max = queue_max;
  });
}

absl::StatusOr<Step> Sleep(const Values& values) {
  ASSIGN_OR_RETURN(const Duration time, ParseDuration(values[0]));
  return [time](const Invocation&, DaemonControl&) {
    RETURN_IF_ERROR(Invocation::FlushOutput());
    std::this_thread::sleep_for(time);
    return absl::OkStatus();
  };
}

absl::StatusOr<Step> SelectTrace(const Values& values) {
  return
      [selection = values[0] == "off" ? "" : values[0]](const Invocation&, DaemonControl& daemon) {
        return daemon.Call(remote::SelectTrace{selection}).status();
      };
}

absl::StatusOr<Step> AskForAddress(const Values& values) {
  ASSIGN_OR_RETURN(const PortNumber port, ParsePort(values.size() > 1 ? values[1] : "0"));
  return std::bind_front(ShowAddress, values[0], port);
}

struct Form {
  std::string_view pattern;
  std::string_view help;
  absl::StatusOr<Step> (*parse)(const Values& values);
};

constexpr Form kForms[] = {
    {"status", "the daemon, its ports and its registrations",
     [](const Values&) -> absl::StatusOr<Step> { return ShowStatus; }},
    {"clients", "who is connected",
     [](const Values&) -> absl::StatusOr<Step> { return ShowClients; }},
    {"tree", "the daemon's objects",
     [](const Values&) -> absl::StatusOr<Step> { return ShowTree; }},
    {"address NODE", "the loopback address that stands for a host", AskForAddress},
    {"address NODE PORT", "or for one of its ports", AskForAddress},
    {"trace SELECTION", "what the daemon traces, such as all or mad:event, or off", SelectTrace},
    {"link down NODE PORT", "pull a cable out", SwitchLink<Kind::kLinkUp, false>},
    {"link up NODE PORT", "put it back", SwitchLink<Kind::kLinkUp, true>},
    {"link stall NODE PORT", "leave a link up, but let only SMPs cross it",
     SwitchLink<Kind::kLinkStalled, true>},
    {"link unstall NODE PORT", "let all cross again", SwitchLink<Kind::kLinkStalled, false>},
    {"link width NODE PORT WIDTH", "make a cable carry no more than this, such as 1x", SetWidth},
    {"link speed NODE PORT SPEED", "likewise, such as FDR", SetSpeed},
    {"link loss NODE PORT PERCENT", "make a cable flaky, so that it loses this share",
     SetShareOfLink<Kind::kLinkLoss>},
    {"link load NODE PORT PERCENT", "make the port send at this share of its rate",
     SetShareOfLink<Kind::kLinkLoad>},
    {"link load NODE PORT PERCENT WAIT", "and wait to send for this share of the time",
     SetShareOfLink<Kind::kLinkLoad>},
    {"cable connect NODE PORT NODE PORT", "put a new cable between two free ports",
     Recable<Kind::kConnectCable>},
    {"cable move NODE PORT NODE PORT", "take the end in the first port to the second",
     Recable<Kind::kMoveCable>},
    {"cable remove NODE PORT", "take a cable away", RemoveCable},
    {"loss PERCENT", "the share of packets to lose", SetLoss},
    {"delay TIME", "how long each hop takes, such as 5us", SetDelay},
    {"agents TIME COUNT", "how long agents take, and how many requests each holds", SlowAgents},
    {"silence NODE", "make a node drop all that is addressed to it",
     SwitchNode<Kind::kSilent, true>},
    {"unsilence NODE", "let it answer again", SwitchNode<Kind::kSilent, false>},
    {"attribute loss NODE NAME PERCENT", "make a node drop requests for one, such as PortInfo",
     LoseAttribute},
    {"quirk add NODE QUIRK", "redirect, no-all-port-select, no-extended-counters or connectx-7",
     SwitchQuirk<Kind::kAddQuirk>},
    {"quirk remove NODE QUIRK", "make its performance agent usual again in that",
     SwitchQuirk<Kind::kRemoveQuirk>},
    {"counter NODE PORT NAME AMOUNT", "add to a counter, such as symbol_errors",
     ChangeCounter<Kind::kAddToCounter>},
    {"counter set NODE PORT NAME VALUE", "set one", ChangeCounter<Kind::kSetCounter>},
    {"lid set NODE LID", "give a port this LID, which may be another's, until the next sweep",
     SetLid},
    {"guid set NODE GUID", "give a node this GUID, which may be another's", SetGuid},
    {"adapter remove NODE", "take a host's adapter away", SwitchNode<Kind::kAdapterPresent, false>},
    {"adapter add NODE", "bring it back", SwitchNode<Kind::kAdapterPresent, true>},
    {"manager move NODE", "start the built-in manager there",
     SwitchNode<Kind::kMoveManager, false>},
    {"manager stop", "stop the built-in manager",
     [](const Values&) -> absl::StatusOr<Step> { return Apply({Kind::kStopManager}); }},
    {"sleep TIME", "wait, in a script", Sleep},
};

std::optional<Values> Match(const std::vector<std::string_view>& pattern,
                            const std::vector<std::string>& words) {
  if (pattern.size() != words.size()) return std::nullopt;
  Values values;
  for (size_t index = 0; index < words.size(); ++index) {
    if (std::isupper(pattern[index][0]) != 0) {
      values.push_back(words[index]);
    } else if (pattern[index] != words[index]) {
      return std::nullopt;
    }
  }
  return values;
}

}  // namespace

absl::StatusOr<Step> ParseStep(const std::vector<std::string>& words) {
  // To the library an empty name means the default node, which nobody would mean here.
  if (std::ranges::any_of(words, &std::string::empty)) return UsageError("a word is empty");
  std::vector<std::string> near;
  for (const Form& form : kForms) {
    const std::vector<std::string_view> pattern = Words(form.pattern);
    if (const std::optional<Values> values = Match(pattern, words)) return form.parse(*values);
    if (pattern[0] == words[0]) near.push_back(fmt::format("'{}'", form.pattern));
  }
  if (near.empty()) return UsageError("there is no command " + Quoted(words[0]));
  return UsageError(
      fmt::format("expected {}, with quotes around a name that has spaces", Join(near, " or ")));
}

std::string ListSteps() {
  std::string text;
  for (const Form& form : kForms) text += fmt::format("  {:<35}{}\n", form.pattern, form.help);
  return text;
}

}  // namespace madrigal::cli
