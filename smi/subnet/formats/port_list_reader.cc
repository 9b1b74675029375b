#include "madrigal/smi/subnet/formats/port_list_reader.h"

#include "madrigal/al/base/scanner.h"
#include "madrigal/al/base/status.h"

namespace madrigal::internal {
namespace {

struct ListedPort {
  NodeType type;
  uint64_t lid;
  uint64_t number;
  std::string_view id;  // The GUID as written.
  Guid guid;
};

NodeType TypeOfWord(std::string_view word) {
  if (word == "SW") return NodeType::kSwitch;
  if (word == "CA") return NodeType::kCa;
  return word == "RT" ? NodeType::kRouter : NodeType::kUnknown;
}

absl::StatusOr<ListedPort> ReadListedPort(Scanner& scanner) {
  const std::string_view start = scanner.Blanks().rest();
  const NodeType type = TypeOfWord(scanner.Word());
  const std::optional<uint64_t> lid = scanner.Number();
  const std::optional<uint64_t> number = scanner.Number();
  const std::string_view id = scanner.Word();
  const std::optional<uint64_t> guid = ParseNumber(id);
  if (type == NodeType::kUnknown || !lid || !number || !guid || scanner.rest().empty()) {
    return Error(Code::kInvalidArgument, "expected TYPE LID PORT GUID and more in {}",
                 Quoted(start));
  }
  return ListedPort{type, *lid, *number, id, Guid{*guid}};
}

absl::StatusOr<PortRef> Define(const ListedPort& port, std::string_view description,
                               ParserState& builder) {
  return builder.Mention(port.id, {port.type, port.guid, description, port.number, port.lid});
}

absl::Status ReadLine(std::string_view line, ParserState& builder) {
  const size_t open = line.find('\'');
  const size_t close = line.rfind('\'');
  if (open == close)
    return Error(Code::kInvalidArgument, "the description is missing from {}", Quoted(line));
  const std::string_view descriptions = line.substr(open + 1, close - open - 1);
  Scanner scanner(line);
  ASSIGN_OR_RETURN(const ListedPort near, ReadListedPort(scanner));
  std::string rate_text(scanner.Word());
  rate_text += scanner.Word();
  if (!scanner.Skip("-")) return Define(near, descriptions, builder).status();

  ASSIGN_OR_RETURN(const ListedPort far, ReadListedPort(scanner));
  constexpr std::string_view kSeparator = "' - '";
  const size_t split = descriptions.find(kSeparator);
  if (split == std::string_view::npos)
    return Error(Code::kInvalidArgument, "expected two descriptions in {}", Quoted(line));
  ASSIGN_OR_RETURN(const PortRef ref, Define(near, descriptions.substr(0, split), builder));
  RETURN_IF_ERROR(Define(far, descriptions.substr(split + kSeparator.size()), builder).status());
  const std::optional<LinkRate> rate = ParseLinkRate(rate_text);
  if (!rate) builder.Warn("this link has no width and speed that can be read");
  return builder.AddCableEnd(
      {.near = ref, .far_id = std::string(far.id), .far_port = far.number, .rate = rate});
}

}  // namespace

bool IsPortListLine(std::string_view line) {
  Scanner scanner(line);
  return TypeOfWord(scanner.Word()) != NodeType::kUnknown && scanner.Number().has_value();
}

bool IsWholePortListLine(std::string_view line) { return IsPortListLine(line) && Has(line, "'"); }

absl::Status ReadPortList(std::string_view text, ParserState& builder) {
  return builder.ReadLines(text, [&](std::string_view line) -> absl::StatusOr<bool> {
    if (!IsPortListLine(line)) return false;
    RETURN_IF_ERROR(ReadLine(line, builder));
    return true;
  });
}

}  // namespace madrigal::internal
