// A trace block gains a member, and each release reads the other's files.

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/al/trace/internal/file_reader.h"
#include "madrigal/al/trace/internal/file_writer.h"

namespace madrigal::trace {
namespace {

struct LaterRecordBlock : RecordBlock {
  std::string host = "unknown";
  MADRIGAL_TAIL(m.host)
};

struct BlockOfALaterType {
  static constexpr BlockType kType{200};
  uint64_t number = 0;
  MADRIGAL_FIELDS(m.number)
};

const RecordBlock kRecordBlock{.sequence = 41, .thread_id = 9, .values = {uint64_t{5}}};

std::string WriteTraceWith(const auto&... blocks) {
  std::string path = WriteTestFile("grown.trace", "");
  const auto writer = Must(FileWriter::Create(path, {}));
  writer->Append(PointBlock{Component::kMad, Level::kEvent, "Function", "count={}"});
  (writer->Append(blocks), ...);
  EXPECT_OK(writer->Close(Ending::kStopped));
  return path;
}

TEST(TraceGrowth, ThisReaderTakesALaterReleasesBlocks) {
  const std::string path =
      WriteTraceWith(BlockOfALaterType{1}, LaterRecordBlock{kRecordBlock, "node7"});
  const auto reader = Must(FileReader::Open(Must(internal::InputFile::Open(path))));
  const Record* const record = Must(reader->Next());
  ASSERT_NE(record, nullptr);
  EXPECT_EQ(record->header.sequence, 41U);
  EXPECT_EQ(record->values, kRecordBlock.values);
  EXPECT_EQ(Must(reader->Next()), nullptr);
  EXPECT_EQ(reader->damaged(), 0U);
  EXPECT_EQ(reader->ending(), Ending::kStopped);
}

TEST(TraceGrowth, ALaterReaderTakesThisReleasesBlocksAndItsOwn) {
  const std::string path = WriteTraceWith(kRecordBlock, LaterRecordBlock{kRecordBlock, "node7"});
  internal::InputFile file = Must(internal::InputFile::Open(path));
  ASSERT_OK(file.Peek(kFileMagic.size() + sizeof(kFileVersion)));
  file.Skip(kFileMagic.size() + sizeof(kFileVersion));
  std::vector<std::string> hosts;
  while (const std::optional<StoredBlock> block = Must(TakeBlock(file))) {
    if (block->type != BlockType::kRecord) continue;
    const auto record = internal::Decode<LaterRecordBlock>(block->bytes);
    ASSERT_TRUE(record);
    EXPECT_EQ(record->values, kRecordBlock.values);
    hosts.push_back(record->host);
  }
  EXPECT_EQ(hosts, (std::vector<std::string>{"unknown", "node7"}));
}

}  // namespace
}  // namespace madrigal::trace
