#include "madrigal/smi/m_keys.h"

#include <map>
#include <set>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/al/base/text_file.h"

namespace madrigal {

using namespace internal;

namespace {

constexpr size_t kFileBytesMax = size_t{64} << 20;

// Calls `take` with the numbers on each line. A bad line is not quoted, since it may hold a key.
absl::Status ReadRows(const std::string& path, std::string_view shape, size_t count,
                      absl::FunctionRef<void(const std::vector<uint64_t>&)> take) {
  ASSIGN_OR_RETURN(const std::string text, ReadTextFile(path, kFileBytesMax));
  return ForEachLine(path, text, [&](std::string_view line, int /*number*/) {
    std::string content(SplitOnce(line, '#').first);
    if (content.empty() || IsPasteDebris(line)) return absl::OkStatus();
    std::ranges::replace(content, ':', ' ');
    const std::vector<std::string_view> words = Words(content);
    std::vector<uint64_t> numbers;
    for (const std::string_view word : words) {
      if (const std::optional<uint64_t> number = ParseNumber(word)) numbers.push_back(*number);
    }
    if (words.size() != count || numbers.size() != count) {
      return Error(Code::kInvalidArgument, "expected a line like '{}'", shape);
    }
    take(numbers);
    return absl::OkStatus();
  });
}

absl::Status UnlessMissing(const absl::Status& status) {
  return absl::IsNotFound(status) ? absl::OkStatus() : status;
}

}  // namespace

struct MKeys::Tables {
  std::optional<Guid> OwnerOf(Lid lid) const {
    const auto range = lid_ranges.lower_bound(Raw(lid));
    if (range == lid_ranges.end() || range->second.first > Raw(lid)) return std::nullopt;
    return range->second.second;
  }

  std::optional<Guid> Trace(const Route& route, Guid local) const {
    if (route.m_key_guid) return route.m_key_guid;
    std::optional<Guid> guid = route.lid ? OwnerOf(*route.lid) : local;
    if (!route.path) return guid;
    for (const PortNumber port : *route.path) {
      const auto neighbor = guid ? neighbors.find({*guid, port}) : neighbors.end();
      if (neighbor == neighbors.end()) return std::nullopt;
      guid = neighbor->second;
    }
    return guid;
  }

  std::map<Guid, uint64_t> keys;
  std::map<uint64_t /*last LID*/, std::pair<uint64_t /*first LID*/, Guid>> lid_ranges;
  std::map<std::pair<Guid, uint64_t /*port*/>, Guid> neighbors;
};

absl::StatusOr<MKeys> MKeys::Load(const std::string& guid2mkey_path, uint64_t fallback) {
  auto tables = std::make_shared<Tables>();
  std::set<uint64_t> distinct;
  RETURN_IF_ERROR(ReadRows(guid2mkey_path, "0xPORTGUID 0xKEY", 2, [&](const auto& row) {
    tables->keys[Guid{row[0]}] = row[1];
    if (row[1] != 0) distinct.insert(row[1]);
  }));
  const std::string folder = guid2mkey_path.substr(0, guid2mkey_path.rfind('/') + 1);
  RETURN_IF_ERROR(UnlessMissing(
      ReadRows(folder + "guid2lid", "0xPORTGUID 0xFIRST 0xLAST", 3,
               [&](const auto& row) { tables->lid_ranges[row[2]] = {row[1], Guid{row[0]}}; })));
  RETURN_IF_ERROR(UnlessMissing(ReadRows(
      folder + "neighbors", "0xGUID:PORT 0xGUID:PORT", 4,
      [&](const auto& row) { tables->neighbors[{Guid{row[0]}, row[1]}] = Guid{row[2]}; })));
  MKeys keys(fallback == 0 && distinct.size() == 1 ? *distinct.begin() : fallback);
  keys.tables_ = std::move(tables);
  return keys;
}

uint64_t MKeys::KeyFor(const Route& route, Guid local) const {
  if (tables_ == nullptr) return fallback_;
  const std::optional<Guid> target = tables_->Trace(route, local);
  const auto entry = target ? tables_->keys.find(*target) : tables_->keys.end();
  return entry != tables_->keys.end() ? entry->second : fallback_;
}

}  // namespace madrigal
