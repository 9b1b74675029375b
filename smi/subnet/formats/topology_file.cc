#include "madrigal/smi/subnet/formats/topology_file.h"

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/al/base/text_file.h"
#include "madrigal/al/trace/internal/point.h"
#include "madrigal/smi/subnet/formats/db_csv_reader.h"
#include "madrigal/smi/subnet/formats/link_info_line.h"
#include "madrigal/smi/subnet/formats/link_info_reader.h"
#include "madrigal/smi/subnet/formats/lst_reader.h"
#include "madrigal/smi/subnet/formats/net_dump_reader.h"
#include "madrigal/smi/subnet/formats/net_reader.h"
#include "madrigal/smi/subnet/formats/port_list_reader.h"
#include "madrigal/smi/subnet/formats/snapshot_reader.h"

namespace madrigal::internal {
namespace {

using TextReader = absl::Status (*)(std::string_view text, ParserState& parser);

using Sign = std::pair<bool (*)(std::string_view line), TextReader>;

// The reader of the first line that shows one of the signs, or null.
TextReader FirstSigned(std::string_view text, std::initializer_list<Sign> signs) {
  while (!text.empty()) {
    const auto [whole, rest] = SplitOnce(text, '\n');
    const std::string_view line = Trim(whole);
    for (const auto& [is_sign, reader] : signs) {
      if (!line.starts_with('#') && is_sign(line)) return reader;
    }
    text = rest;
  }
  return nullptr;
}

// A terminal's log may hold the output of several commands, and ibnetdiscover's then counts.
TextReader ReaderFor(std::string_view text) {
  TextReader reader =
      FirstSigned(text, {{IsWholeNodeHeader, ReadNetFile}, {IsWholePortListLine, ReadPortList}});
  if (reader == nullptr) {
    reader = FirstSigned(text, {{IsDbCsvStart, ReadDbCsv},
                                {IsLstLine, ReadLst},
                                {IsNetDumpHeader, ReadNetDump},
                                {IsLinkInfoLine, ReadLinkInfo}});
  }
  // A damaged file gets the error of the reader that it was meant for.
  if (reader == nullptr)
    reader = FirstSigned(text, {{IsPortListLine, ReadPortList}, {IsNodeHeader, ReadNetFile}});
  return reader != nullptr ? reader : ReadNetFile;
}

}  // namespace

absl::StatusOr<std::variant<Snapshot, std::string>> ReadSnapshotOrText(InputFile& file) {
  ASSIGN_OR_RETURN(const bool is_snapshot, IsSnapshot(file));
  if (is_snapshot) return ReadSnapshot(file);
  absl::StatusOr<std::string> text = ReadText(file, kTopologyBytesMax);
  if (!absl::IsInvalidArgument(text.status())) return text;
  return Error(Code::kInvalidArgument, "{}; {}", Message(text.status()), kFormatsThatAreRead);
}

absl::StatusOr<Snapshot> LoadSavedFabric(const std::string& path) {
  absl::StatusOr<InputFile> file = InputFile::OpenUnnamed(path);
  if (!file.ok()) return WithContext(Escaped(path), file.status());
  return ReadSavedFabric(*std::move(file));
}

absl::StatusOr<Snapshot> ReadSavedFabric(InputFile file) {
  const std::string& path = file.path();
  auto content = ReadSnapshotOrText(file);
  if (!content.ok()) return WithContext(Escaped(path), content.status());
  if (const auto* text = std::get_if<std::string>(&*content)) return ParseSavedFabric(path, *text);
  return std::get<Snapshot>(*std::move(content));
}

absl::StatusOr<Snapshot> ParseSavedFabric(std::string_view name, std::string_view text) {
  TRACE_CALL(kSmi);
  ParserState parser(name);
  RETURN_IF_ERROR(ReaderFor(text)(text, parser));
  return std::move(parser).Finish();
}

}  // namespace madrigal::internal
