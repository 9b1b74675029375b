#include "madrigal/al/trace/internal/file_writer.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <random>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/al/trace/internal/file_reader.h"
#include "madrigal/al/trace/internal/line.h"

namespace madrigal::trace {
namespace {

using namespace internal;

constexpr uint64_t kBytesMin = uint64_t{256} << 10;
// A part may pass its limit by one record, with its point, and by its end.
constexpr uint64_t kReserve = uint64_t{48} << 10;

// Opening standard output again would empty a file that it appends to, and fail for a socket.
Descriptor OpenForWriting(const std::string& path, mode_t mode) {
  if (path == "/dev/stdout") return Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  return Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode));
}

}  // namespace

absl::StatusOr<std::unique_ptr<FileWriter>> FileWriter::Create(const std::string& path,
                                                               const RecordingOptions& options) {
  if (options.bytes_max < kBytesMin)
    return Error(Code::kInvalidArgument, "a trace needs room for at least {} KiB", kBytesMin >> 10);
  const std::optional<uint64_t> replaced_run = FileReader::RunOf(path);
  auto writer = std::make_unique<FileWriter>(FollowLinks(path), options);
  RETURN_IF_ERROR(writer->OpenPart());
  // The rest of the recording that has just been replaced would count against the limit.
  const std::string earlier = EarlierPartOf(path);
  if (writer->can_rotate_ && replaced_run && FileReader::RunOf(earlier) == replaced_run &&
      faccessat(AT_FDCWD, earlier.c_str(), W_OK, AT_EACCESS) == 0)
    unlink(earlier.c_str());
  return writer;
}

FileWriter::FileWriter(std::string path, const RecordingOptions& options)
    : path_(std::move(path)),
      part_bytes_max_(options.bytes_max / 2 - kReserve),
      start_{.run = std::random_device()() * uint64_t{UINT32_MAX} + std::random_device()(),
             .pid = static_cast<uint32_t>(getpid()),
             .program = program_invocation_short_name,
             .keeps_keys = options.keep_keys} {}

absl::Status FileWriter::OpenPart() {
  file_ = OpenForWriting(path_, start_.keeps_keys ? 0600 : 0666);
  struct stat status{};
  if (!file_.valid() || lstat(path_.c_str(), &status) != 0)
    return SystemError(errno, "cannot write the trace to " + Quoted(path_));
  can_rotate_ = S_ISREG(status.st_mode);
  if (can_rotate_ && start_.keeps_keys) fchmod(file_.get(), 0600);
  part_bytes_ = 0;
  points_.clear();
  start_.records_before = record_count_;
  buffer_.assign(kFileMagic.begin(), kFileMagic.end());
  Encoder(buffer_).Put(kFileVersion);
  Append(start_);
  WriteOut();
  return failure_;
}

void FileWriter::Write(std::vector<Record> records, uint64_t dropped) {
  if (dropped > 0) Append(DroppedBlock{dropped});
  for (Record& record : records) {
    if (can_rotate_ && failure_.ok() && part_bytes_ + buffer_.size() >= part_bytes_max_) Rotate();
    ++record_count_;
    const Point& point = *record.header.point;
    const auto [entry, is_new] = points_.try_emplace(&point, static_cast<uint32_t>(points_.size()));
    if (is_new)
      Append(PointBlock{point.component, point.level, ShortName(point.function), point.format});
    const RecordHeader& header = record.header;
    Append(RecordBlock{entry->second, header.kind, header.sequence, header.unix_time_ns, header.cpu,
                       record.thread_id, std::move(record.values)});
  }
  WriteOut();
}

void FileWriter::Rotate() {
  Append(EndBlock{Ending::kRotated});
  WriteOut();
  // Someone else's file of that name is worth more than the older half of a trace.
  const std::string earlier = EarlierPartOf(path_);
  const bool may_keep =
      access(earlier.c_str(), F_OK) != 0 || FileReader::RunOf(earlier) == start_.run;
  if (failure_.ok() && may_keep && rename(path_.c_str(), earlier.c_str()) != 0)
    failure_ = SystemError(errno, "cannot move the trace to " + Quoted(earlier));
  if (failure_.ok()) failure_ = OpenPart();
}

void FileWriter::WriteOut() {
  for (ByteView rest = buffer_; failure_.ok() && !rest.empty();) {
    const ssize_t count = write(file_.get(), rest.data(), rest.size());
    if (count < 0 && errno != EINTR)
      failure_ = SystemError(errno, "cannot write the trace to " + Quoted(path_));
    if (count > 0) rest = rest.subspan(static_cast<size_t>(count));
  }
  if (failure_.ok()) written_count_ = record_count_;
  part_bytes_ += buffer_.size();
  buffer_.clear();
}

absl::Status FileWriter::Close(Ending ending) {
  Append(EndBlock{ending});
  WriteOut();
  if (failure_.ok()) return failure_;
  return Error(failure_.code(), "{}; up to {} lost", Message(failure_),
               Counted(record_count_ - written_count_, "record is", "records are"));
}

}  // namespace madrigal::trace
