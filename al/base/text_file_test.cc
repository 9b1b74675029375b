#include "madrigal/al/base/text_file.h"

#include "madrigal/al/testing/status_matchers.h"

namespace madrigal::internal {
namespace {

using namespace std::string_literals;

absl::StatusOr<std::string> ReadSaved(std::string_view bytes) {
  return ReadTextFile(WriteTestFile("saved", bytes), 1 << 20);
}

TEST(TextFile, EveryWayOfSavingReadsTheSame) {
  for (const std::string& saved : {
           "a \"\xC3\xA9\"\nb\n"s,
           "\xEF\xBB\xBF"
           "a \"\xC3\xA9\"\r\nb\r\n"s,
           "a \"\xC3\xA9\"\rb\r"s,
           "a\xC2\xA0\"\xC3\xA9\"\r\r\n\x1B[1;31mb\x1B[0m\n\x1A"s,
           "\xFF\xFE"
           "a\0 \0\"\0\xE9\0\"\0\r\0\n\0b\0\n\0"s,
           "\0a\0 \0\"\0\xE9\0\"\0\n\0b\0\n"s,
       }) {
    EXPECT_EQ(Must(ReadSaved(saved)), "a \"\xC3\xA9\"\nb\n");
  }
}

TEST(TextFile, PaddingAtTheEndIsNoPartOfTheText) {
  EXPECT_EQ(Must(ReadSaved("text\n\x1A\0\0\x1A"s)), "text\n");
  EXPECT_EQ(Must(ReadSaved("")), "");
}

TEST(TextFile, AFileOfSeveralBlocksMayBeAsLargeAsTheLimit) {
  const std::string text(1 << 20, 'a');
  EXPECT_TRUE(Must(ReadSaved(text)) == text);
  EXPECT_ERROR(ReadSaved(text + "a"), kResourceExhausted, "saved: it is larger than the limit");
}

TEST(TextFile, NamesTheFileAndTheCauseWhenItCannotRead) {
  EXPECT_ERROR(ReadTextFile("/no/such", 100), kNotFound, "/no/such: cannot open it");
  EXPECT_ERROR(ReadTextFile("-", 100), kNotFound, "-: cannot open it");
  EXPECT_TRUE(Contains(ReadTextFile("/", 100).status().ToString(), "/: cannot read it"));
  EXPECT_ERROR(ReadTextFile("/dev/zero", 1 << 20), kResourceExhausted, "limit of 1 MiB");
  EXPECT_ERROR(ReadTextFile(WriteTestFile("elf",
                                          "\x7F"
                                          "ELF\0\0x"s),
                            100),
               kInvalidArgument, "binary");
  EXPECT_ERROR(ReadSaved("\x1F\x8B\x08"), kInvalidArgument, "gzip");
}

TEST(TextFile, AnErrorCarriesItsLineNumber) {
  const auto refuse_b = [](std::string_view line, int) {
    return line == "b" ? absl::InvalidArgumentError("no") : absl::OkStatus();
  };
  EXPECT_ERROR(ForEachLine("f", "a\n\n  b \n", refuse_b), kInvalidArgument, "f:3: no");
  EXPECT_ERROR(ForEachLine("f", std::string(70'000, 'a'), refuse_b), kResourceExhausted, "f:1");
}

TEST(TextFile, KnowsPromptsFromContent) {
  for (const char* line : {"$ cat map", "[root@a ~]# ibnetdiscover", "me@a:~$", "```text"}) {
    EXPECT_TRUE(IsPasteDebris(line)) << line;
  }
  for (const char* line : {"# note", "0x1 \"a@b $ c\"", "[1] \"S\"[2] # \"x\""}) {
    EXPECT_FALSE(IsPasteDebris(line)) << line;
  }
}

}  // namespace
}  // namespace madrigal::internal
