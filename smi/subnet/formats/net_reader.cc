#include "madrigal/smi/subnet/formats/net_reader.h"

#include "madrigal/al/base/scanner.h"
#include "madrigal/al/base/status.h"
#include "madrigal/mad/wire/internal/link_codes.h"

namespace madrigal::internal {
namespace {

// What follows a line's '#'. A description may hold quotes, so it runs from the first to the last.
struct Comment {
  explicit Comment(std::string_view text) : after(text) {
    const size_t open = text.find('"');
    const size_t close = text.rfind('"');
    if (open == close) return;
    before = text.substr(0, open);
    description = text.substr(open + 1, close - open - 1);
    after = text.substr(close + 1);
  }

  std::string_view before;
  std::optional<std::string_view> description;
  std::string_view after;
};

// The number after the word `key`, or 0 if the word is not there.
absl::StatusOr<uint64_t> ValueAfter(std::string_view text, std::string_view key) {
  for (Scanner scanner(text); !scanner.rest().empty();) {
    if (scanner.Word() != key) continue;
    if (const std::optional<uint64_t> value = ParseNumber(scanner.Word())) return *value;
    return Error(Code::kInvalidArgument, "'{}' is not followed by a number", key);
  }
  return 0;
}

absl::Status ReadLidAndLmc(std::string_view text, SubnetPort& port) {
  ASSIGN_OR_RETURN(const uint64_t lid, ValueAfter(text, "lid"));
  ASSIGN_OR_RETURN(const uint64_t lmc, ValueAfter(text, "lmc"));
  if (lmc > 7) return Error(Code::kInvalidArgument, "an LMC is at most 7, not {}", lmc);
  port.lid = LidFromFile(lid);
  port.lmc = static_cast<uint8_t>(lmc);
  return absl::OkStatus();
}

// Skips "[ext 3]" and ibdiagnet's "(1/2/3)", and returns the port GUID if one is among them. The
// GUID comes last, so "(32)" on a switch is told from one only by who calls.
Guid ReadPortLabels(Scanner& scanner) {
  Guid guid{};
  while (true) {
    if (const auto label = scanner.Enclosed('(', ')')) {
      guid = Guid{ParseNumber(*label, 16).value_or(0)};
    } else if (!scanner.Enclosed('[', ']')) {
      return guid;
    }
  }
}

// "S-0002c903007b78b0" carries the node's GUID.
std::optional<uint64_t> GuidInId(std::string_view id) {
  if (id.size() != 18 || id[1] != '-' ||
      std::string_view("SHR").find(id[0]) == std::string_view::npos) {
    return std::nullopt;
  }
  return ParseNumber(id.substr(2), 16);
}

// A terminal's log may have lost the tab after the word.
NodeType TakeTypeOfHeader(Scanner& scanner) {
  constexpr std::pair<std::string_view, NodeType> kWords[] = {{"Switch", NodeType::kSwitch},
                                                              {"Ca", NodeType::kCa},
                                                              {"Hca", NodeType::kCa},
                                                              {"Rt", NodeType::kRouter}};
  const std::string_view line = scanner.rest();
  const std::string_view word = line.substr(0, line.find_first_of(" \t0123456789"));
  const auto* known = std::ranges::find(kWords, word, [](const auto& each) { return each.first; });
  scanner.Expect(word).Blanks();
  return known != std::end(kWords) ? known->second : NodeType::kUnknown;
}

// ibsim gives the widths and speeds that a port has enabled, as PortInfo's masks.
struct EnabledMasks {
  uint64_t width = 0;
  uint64_t speed = 0;
  uint64_t extended = 0;

  uint64_t* Named(std::string_view name) {
    if (name == "w" || name == "width") return &width;
    if (name == "s" || name == "speed") return &speed;
    return name == "e" || name == "extspeed" ? &extended : nullptr;
  }

  std::optional<LinkRate> Fastest() const {
    if ((width | speed | extended) == 0) return std::nullopt;
    LinkRate rate;
    for (const WidthCode& code : kWidthCodes) {
      if ((width & code.bit) != 0) rate.width = code.width;
    }
    for (const SpeedCode& code : kSpeedCodes) {
      const bool plain = code.mellanox == 0 && code.extended == 0 && code.extended2 == 0;
      if ((plain && (speed & code.base) != 0) || (extended & code.extended) != 0)
        rate.speed = code.speed;
    }
    return rate;
  }
};

class NetReader {
 public:
  explicit NetReader(ParserState& builder) : builder_(builder) {}

  absl::StatusOr<bool> Read(std::string_view line) {
    if (Scanner comment(line); comment.Skip("#") && comment.Blanks().Skip("Initiated from node")) {
      const std::optional<uint64_t> node = comment.Number(16);
      const std::optional<uint64_t> port = comment.Skip("port") ? comment.Number(16) : node;
      if (port) builder_.SetOrigin(Guid{*port});
    } else if (IsGapLine(line)) {
      ASSIGN_OR_RETURN(GapLine gap, ParseGapLine(line));
      RETURN_IF_ERROR(builder_.AddGap(std::move(gap)));
    } else if (line.size() > 1 && line[0] == '[' &&
               std::isdigit(static_cast<uint8_t>(line[1])) != 0) {
      RETURN_IF_ERROR(ReadPort(line));
    } else if (IsNodeHeader(line)) {
      RETURN_IF_ERROR(ReadHeader(line));
    } else if (line.starts_with("include \"") || line.starts_with("module") ||
               line.starts_with("@[")) {
      return absl::UnimplementedError(
          "ibsim's include, module and alias lines are not supported; run ibnetdiscover on that "
          "simulation and load its output");
    } else {
      return ReadSetting(line);
    }
    return true;
  }

 private:
  // Returns whether the line is a setting.
  absl::StatusOr<bool> ReadSetting(std::string_view line) {
    const size_t sign = line.find_first_of("=+");
    const std::string_view name = Trim(line.substr(0, sign));
    uint64_t* target = SettingNamed(name);
    if (sign == std::string_view::npos || target == nullptr) return false;
    Scanner scanner(line.substr(sign + 1));
    const std::optional<uint64_t> value = scanner.Number();
    if (!value) return Error(Code::kInvalidArgument, "{} needs a number, such as 0x2c9", name);
    *target = *value;
    if (target == &next_switch_guid_ || target == &next_host_guid_) {
      uint64_t& base = target == &next_switch_guid_ ? switch_guid_base_ : host_guid_base_;
      if (line[sign] == '+') *target += base;
      if (line[sign] == '=') base = *value;
      next_port0_guid_ = ReadPortLabels(scanner);
    }
    return true;
  }

  uint64_t* SettingNamed(std::string_view name) {
    if (name == "vendid") return &vendor_id_;
    if (name == "devid") return &device_id_;
    if (name == "sysimgguid") return &system_image_guid_;
    if (name == "switchguid") return &next_switch_guid_;
    if (name == "caguid" || name == "hcaguids" || name == "rtguid") return &next_host_guid_;
    return name.size() > 1 ? default_masks_.Named(name) : nullptr;
  }

  absl::Status ReadHeader(std::string_view line) {
    Scanner scanner(line);
    const NodeType type = TakeTypeOfHeader(scanner);
    const std::optional<uint64_t> port_count = scanner.Number();
    const std::optional<std::string_view> id = scanner.Enclosed('"', '"');
    if (!port_count || !id) {
      return Error(Code::kInvalidArgument, "expected a port count and a quoted name in {}",
                   Quoted(line));
    }
    const Comment comment(scanner.Skip("#") ? scanner.rest() : "");
    const bool is_switch = type == NodeType::kSwitch;
    uint64_t& next_guid = is_switch ? next_switch_guid_ : next_host_guid_;
    const Guid guid{GuidInId(*id).value_or(next_guid)};
    next_guid += is_switch ? 1 : *port_count + 1;
    const Guid system_image{std::exchange(system_image_guid_, 0)};
    ASSIGN_OR_RETURN(
        current_,
        builder_.AddNode(
            *id,
            {.type = type,
             .guid = guid,
             .system_image_guid = system_image != Guid{0} ? system_image : guid,
             .vendor_id = static_cast<uint32_t>(std::exchange(vendor_id_, 0)),
             .device_id = static_cast<uint16_t>(device_id_),
             .enhanced_port0 = comment.after.find("enhanced port") != std::string_view::npos,
             .description = std::string(comment.description.value_or(*id))},
            *port_count));
    const Guid port0_guid = std::exchange(next_port0_guid_, {});
    if (!is_switch) return absl::OkStatus();
    SubnetPort& port0 = builder_.topology().port({current_, 0});
    port0.guid = port0_guid;
    return ReadLidAndLmc(comment.after, port0);
  }

  absl::Status ReadPort(std::string_view line) {
    if (current_ == PortRef::kNoNode)
      return absl::InvalidArgumentError("a port comes before any node");
    SubnetNode& node = builder_.topology().node(current_);
    Scanner scanner(line);
    const std::optional<uint64_t> number = ParseNumber(scanner.Enclosed('[', ']').value_or(""));
    const Guid guid = ReadPortLabels(scanner);
    const std::optional<std::string_view> far_id = scanner.Enclosed('"', '"');
    const bool names_far_port = scanner.rest().starts_with('[');
    const std::optional<uint64_t> far_port =
        names_far_port ? ParseNumber(scanner.Enclosed('[', ']').value_or("")) : 1;
    if (!number || !far_id || !far_port) {
      return Error(Code::kInvalidArgument, "expected [PORT] \"NODE\"[PORT] in {}", Quoted(line));
    }
    if (*number < 1 || *number >= node.ports.size()) {
      return Error(Code::kInvalidArgument, "there is no port {} on a node with {}", *number,
                   Counted(node.ports.size() - 1, "port", "ports"));
    }
    CableEnd end{{current_, static_cast<PortNumber>(*number)},
                 std::string(*far_id),
                 *far_port,
                 ReadPortLabels(scanner)};
    if (far_id->starts_with("S-")) end.far_guid = {};
    const auto [options, comment_text] = SplitOnce(scanner.rest(), '#');
    const Comment comment(comment_text);
    if (!node.is_switch()) {
      node.ports[*number].guid = guid;
      RETURN_IF_ERROR(
          ReadLidAndLmc(comment.description ? comment.before : comment.after, node.ports[*number]));
    }
    ASSIGN_OR_RETURN(const uint64_t far_lid,
                     ValueAfter(comment.description ? comment.after : "", "lid"));
    end.far_lid = LidFromFile(far_lid);
    ASSIGN_OR_RETURN(end.rate, ReadRate(options, comment));
    return builder_.AddCableEnd(end);
  }

  absl::StatusOr<std::optional<LinkRate>> ReadRate(std::string_view options,
                                                   const Comment& comment) {
    for (Scanner scanner(comment.after); !scanner.rest().empty();) {
      const std::string_view word = scanner.Word();
      if (const std::optional<LinkRate> rate = ParseLinkRate(word)) return rate;
    }
    // ibnetdiscover always ends with a rate, so it did not know this one or the line was cut.
    if (comment.description || comment.after.find('"') != std::string_view::npos) {
      builder_.Warn("this link has no width and speed that can be read");
    }
    EnabledMasks masks = default_masks_;
    for (const std::string_view option : Words(options)) {
      const auto [name, text] = SplitOnce(option, '=');
      const std::optional<uint64_t> value = ParseNumber(text);
      if (masks.Named(name) == nullptr || !value) {
        return Error(Code::kInvalidArgument,
                     "{} is not one of the options w=, s= and e=", Quoted(option));
      }
      *masks.Named(name) = *value;
    }
    return masks.Fastest();
  }

  ParserState& builder_;
  NodeIndex current_ = PortRef::kNoNode;
  uint64_t vendor_id_ = 0;
  uint64_t device_id_ = 0;
  uint64_t system_image_guid_ = 0;
  Guid next_port0_guid_{};
  // Nodes without GUIDs get those that ibsim would give them.
  uint64_t host_guid_base_ = 0x10'0000;
  uint64_t switch_guid_base_ = 0x20'0000;
  uint64_t next_host_guid_ = host_guid_base_;
  uint64_t next_switch_guid_ = switch_guid_base_;
  EnabledMasks default_masks_;
};

}  // namespace

bool IsWholeNodeHeader(std::string_view line) {
  Scanner scanner(line);
  if (TakeTypeOfHeader(scanner) == NodeType::kUnknown) return false;
  scanner.Decimal();
  return scanner.Blanks().Expect("\"").ok();
}

bool IsNodeHeader(std::string_view line) {
  // A title such as "Switch layout, hall 2" or "Switch1 layout" is not one.
  if (line.find_first_of("0123456789") < line.find_first_of(" \t")) return IsWholeNodeHeader(line);
  Scanner scanner(line);
  return TakeTypeOfHeader(scanner) != NodeType::kUnknown &&
         (scanner.rest().empty() || scanner.rest().find('"') != std::string_view::npos ||
          std::isdigit(static_cast<uint8_t>(scanner.rest()[0])) != 0);
}

absl::Status ReadNetFile(std::string_view text, ParserState& builder) {
  NetReader reader(builder);
  return builder.ReadLines(text, [&](std::string_view line) { return reader.Read(line); });
}

}  // namespace madrigal::internal
