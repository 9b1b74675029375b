#include "madrigal/tools/program/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"

namespace madrigal::cli {

using namespace internal;

namespace {

absl::StatusOr<size_t> ReadUnpacked(gzFile file, std::span<char> room) {
  const int count = gzread(file, room.data(), static_cast<unsigned>(room.size()));
  const int error_number = errno;
  int result = Z_OK;
  gzerror(file, &result);
  if (result == Z_ERRNO) return SystemError(error_number, "cannot read it");
  if (count > 0 || result == Z_OK) return static_cast<size_t>(count);
  return Error(Code::kDataLoss, "it is compressed with gzip, and is {}",
               result == Z_BUF_ERROR ? "cut short" : "damaged");
}

absl::StatusOr<InputFile::Source> UnpackingSource(const std::string& path) {
  std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (file == nullptr) return SystemError(errno, "cannot open it");
  return [file = std::move(file)](std::span<char> room) { return ReadUnpacked(file.get(), room); };
}

}  // namespace

absl::StatusOr<InputFile> OpenUnpacking(const std::string& path) {
  ASSIGN_OR_RETURN(InputFile::Source source, UnpackingSource(path));
  return InputFile::Of(path, std::move(source));
}

absl::StatusOr<SubnetSnapshot> LoadUnpacking(const std::string& path) {
  absl::StatusOr<InputFile::Source> source = UnpackingSource(path);
  if (!source.ok()) return WithContext(Escaped(path), source.status());
  return SubnetSnapshot::Read(path, *std::move(source));
}

GzipWriter::GzipWriter(OutputFile& file) : file_(file), stream_(std::make_unique<z_stream>()) {
  constexpr int kWithGzipHeader = 16;
  result_ = deflateInit2(stream_.get(), Z_DEFAULT_COMPRESSION, Z_DEFLATED,
                         MAX_WBITS + kWithGzipHeader, MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY);
}

GzipWriter::~GzipWriter() { deflateEnd(stream_.get()); }

void GzipWriter::Write(ByteView bytes) { Deflate(bytes, Z_NO_FLUSH); }

absl::Status GzipWriter::Finish() {
  Deflate({}, Z_FINISH);
  if (result_ != Z_STREAM_END)
    return Error(Code::kInternal, "cannot compress: {}", zError(result_));
  return file_.Commit();
}

void GzipWriter::Deflate(ByteView bytes, int flush) {
  stream_->next_in = bytes.data();
  stream_->avail_in = static_cast<uInt>(bytes.size());
  std::array<char, 16384> room;
  while (result_ == Z_OK && (stream_->avail_in > 0 || flush == Z_FINISH)) {
    stream_->next_out = reinterpret_cast<Bytef*>(room.data());
    stream_->avail_out = room.size();
    result_ = deflate(stream_.get(), flush);
    file_.Write({room.data(), room.size() - stream_->avail_out});
  }
}

}  // namespace madrigal::cli
