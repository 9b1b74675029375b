#include "madrigal/al/trace/internal/file_reader.h"

#include <filesystem>

#include "madrigal/al/base/codec.h"
#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"

namespace madrigal::trace {
namespace {

using namespace internal;

constexpr size_t kPointsMax = size_t{1} << 16;
constexpr size_t kPointBytesMax = 1024;

// Opening anything else, such as a pipe, could block.
std::optional<InputFile> OpenIfRegular(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  absl::StatusOr<InputFile> file = InputFile::Open(path);
  return file.ok() ? std::optional(*std::move(file)) : std::nullopt;
}

}  // namespace

absl::StatusOr<std::optional<StoredBlock>> TakeBlock(InputFile& file) {
  ASSIGN_OR_RETURN(const std::string_view start, file.Peek(BlockHeader::kSize));
  const std::optional<BlockHeader> header = Decode<BlockHeader>(AsBytes(start));
  if (!header || header->size > kBlockBytesMax || header->type == BlockType{0}) return std::nullopt;
  const size_t size = BlockHeader::kSize + header->size;
  ASSIGN_OR_RETURN(const std::string_view whole, file.Peek(size));
  if (whole.size() < size) return std::nullopt;
  file.Skip(size);
  return StoredBlock{header->type, AsBytes(whole.substr(BlockHeader::kSize, header->size))};
}

std::optional<uint64_t> FileReader::RunOf(const std::string& path) {
  std::optional<InputFile> file = OpenIfRegular(path);
  if (!file) return std::nullopt;
  const absl::StatusOr<StartBlock> start = ReadStart(*file);
  return start.ok() ? std::optional(start->run) : std::nullopt;
}

absl::StatusOr<StartBlock> FileReader::ReadStart(InputFile& file) {
  constexpr size_t kHeaderSize = kFileMagic.size() + sizeof(kFileVersion);
  ASSIGN_OR_RETURN(const std::string_view header, file.Peek(kHeaderSize));
  if (!header.starts_with(kFileMagic))
    return Error(Code::kInvalidArgument, "{} is not a trace that --trace has written",
                 Escaped(file.path()));
  const uint16_t version =
      Decode<uint16_t>(AsBytes(header.substr(kFileMagic.size()))).value_or(kFileVersion);
  if (version > kFileVersion) {
    return Error(Code::kUnimplemented,
                 "{} is a trace of version {}, and this program reads up to version {}",
                 Escaped(file.path()), version, kFileVersion);
  }
  file.Skip(std::min(kHeaderSize, header.size()));
  ASSIGN_OR_RETURN(const std::optional<StoredBlock> block, TakeBlock(file));
  std::optional<StartBlock> start =
      block && block->type == BlockType::kStart ? Decode<StartBlock>(block->bytes) : std::nullopt;
  if (!start)
    return Error(Code::kDataLoss, "{} is a trace that ends before its first record",
                 Escaped(file.path()));
  return *std::move(start);
}

absl::StatusOr<std::unique_ptr<FileReader>> FileReader::Open(InputFile file) {
  auto reader = std::make_unique<FileReader>(std::move(file));
  ASSIGN_OR_RETURN(reader->start_, ReadStart(reader->file_));
  reader->rotated_away_ = reader->start_.records_before;
  if (reader->rotated_away_ > 0) reader->PutEarlierPartFirst();
  return reader;
}

void FileReader::PutEarlierPartFirst() {
  std::optional<InputFile> earlier = OpenIfRegular(EarlierPartOf(file_.path()));
  if (!earlier) return;
  const absl::StatusOr<StartBlock> start = ReadStart(*earlier);
  if (!start.ok() || start->run != start_.run || start->records_before >= start_.records_before)
    return;
  rotated_away_ = start->records_before;
  later_part_ = std::exchange(file_, *std::move(earlier));
}

absl::StatusOr<const Record*> FileReader::Next() {
  while (true) {
    ASSIGN_OR_RETURN(const std::optional<StoredBlock> block, TakeBlock(file_));
    if (block && Take(block->type, block->bytes)) return &record_;
    if (block) continue;
    if (!file_.Peek(1).value_or("").empty()) ++damaged_;
    if (!later_part_) return nullptr;
    file_ = *std::exchange(later_part_, std::nullopt);
    points_.clear();
    ending_ = Ending::kCutShort;
  }
}

bool FileReader::Take(BlockType type, ByteView bytes) {
  if (type == BlockType::kRecord) {
    std::optional<RecordBlock> block = Decode<RecordBlock>(bytes);
    if (!block || block->point >= points_.size()) {
      ++damaged_;
      return false;
    }
    record_ = {{.point = &points_[block->point].point,
                .sequence = block->sequence,
                .unix_time_ns = block->unix_time_ns,
                .cpu = block->cpu,
                .kind = block->kind},
               block->thread_id,
               std::move(block->values)};
    return true;
  }
  if (type == BlockType::kPoint && points_.size() < kPointsMax) {
    // A damaged one still takes its number.
    StoredPoint& stored = points_.emplace_back();
    if (bytes.size() <= kPointBytesMax)
      stored.block = Decode<PointBlock>(bytes).value_or(PointBlock());
    stored.point = {stored.block.component, stored.block.level, stored.block.function.c_str(),
                    stored.block.format.c_str()};
  }
  if (type == BlockType::kDropped)
    dropped_ += Decode<DroppedBlock>(bytes).value_or(DroppedBlock()).count;
  if (type == BlockType::kEnd) ending_ = Decode<EndBlock>(bytes).value_or(EndBlock()).ending;
  return false;
}

}  // namespace madrigal::trace
