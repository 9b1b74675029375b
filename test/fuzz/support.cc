#include "madrigal/test/fuzz/support.h"

#include <sys/mman.h>
#include <unistd.h>

#include <filesystem>
#include <set>

#include "madrigal/al/base/text.h"
#include "madrigal/test/samples/samples.h"
#include "madrigal/test/support/process.h"

namespace madrigal::fuzz {
namespace {

namespace fs = std::filesystem;
using namespace testing_support;

Seeds FilesIn(const std::string& folder, std::string_view name) {
  Seeds seeds;
  for (const fs::path& path : std::set<fs::path>(fs::directory_iterator(folder), {})) {
    if (path.filename().string().starts_with(name)) seeds.push_back(ReadWholeFile(path));
  }
  return seeds;
}

}  // namespace

std::string Piece(ByteView bytes) {
  std::string piece{static_cast<char>(bytes.size()), static_cast<char>(bytes.size() >> 8)};
  return piece.append(bytes.begin(), bytes.end());
}

MemoryFile::MemoryFile(ByteView bytes) : file_(memfd_create("fuzz", MFD_CLOEXEC)) {
  Require(write(file_.get(), bytes.data(), bytes.size()) == std::ssize(bytes), "there is memory");
}

std::string MemoryFile::path() const { return "/proc/self/fd/" + std::to_string(file_.get()); }

void Require(bool condition, std::string_view promise) {
  if (!condition) throw std::logic_error("not true: " + std::string(promise));
}

void RequireInert(std::string_view text) {
  for (size_t index = 0; index < text.size(); ++index) {
    const auto byte = static_cast<uint8_t>(text[index]);
    if ((byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7F)
      Require(false, "it is plain text: " + internal::Escaped(text.substr(0, index + 1)));
  }
}

Seeds SampleSeeds(std::string_view reader) {
  Seeds seeds;
  for (const fs::path& path : SamplesOf(reader)) seeds.push_back(ReadWholeFile(path));
  Require(!seeds.empty(), "the reader has a sample");
  return seeds;
}

Seeds FoundSeeds(const std::string& target) {
  return FilesIn(DataPath("test/fuzz/found"), target + "-");
}

Seeds CorpusSeeds(const std::string& folder, std::string_view name) {
  constexpr size_t kPieceBytes = 4000;
  constexpr size_t kPiecesMax = 24;
  const std::optional<std::string> path = CorpusPath(folder);
  Seeds pieces;
  for (const std::string& file : path ? FilesIn(*path, name) : Seeds()) {
    for (size_t start = 0; start < file.size();
         start += std::max(kPieceBytes, file.size() / kPiecesMax))
      pieces.push_back(file.substr(start, kPieceBytes));
  }
  return pieces;
}

Seeds Both(Seeds first, const Seeds& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace madrigal::fuzz
