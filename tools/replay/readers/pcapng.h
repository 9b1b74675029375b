// Reads the blocks of a pcapng file (draft-ietf-opsawg-pcapng). libpcap gives up on a file whose
// interfaces differ in link type or snapshot length, as those of a merged capture do.
#pragma once

#include <optional>
#include <vector>

#include "madrigal/al/base/input_file.h"
#include "madrigal/tools/replay/readers/frames.h"

namespace madrigal::replay {

bool IsPcapng(std::string_view start);

class PcapngReader {
 public:
  // Reads the first section's header.
  static absl::StatusOr<PcapngReader> Open(internal::InputFile& file);

  // Nothing at the end of the file. After an error no more can be read.
  absl::StatusOr<std::optional<CapturedFrame>> Next();

 private:
  struct Interface {
    int link_type = 0;
    uint32_t snapshot_length = 0;
    uint64_t ticks_per_second = 1'000'000;
    uint64_t offset_seconds = 0;
  };

  explicit PcapngReader(internal::InputFile& file) : file_(&file) {}

  // Leaves the block's body in `body_`, and returns its type.
  absl::StatusOr<uint32_t> ReadBlock();
  absl::Status ReadBody(size_t size);
  absl::Status BeginSection();
  absl::Status AddInterface();
  absl::Status ReadOptions(std::string_view options, Interface& interface) const;
  absl::StatusOr<CapturedFrame> TakePacket(size_t interface_width);
  absl::StatusOr<CapturedFrame> TakeSimplePacket() const;
  absl::StatusOr<Interface> InterfaceNumbered(uint64_t number) const;
  // In the section's byte order.
  template <typename T>
  T NumberAt(std::string_view bytes, size_t offset) const;

  internal::InputFile* file_;
  bool is_big_endian_ = false;
  std::vector<Interface> interfaces_;  // Of the current section.
  std::string body_;
  CapturedFrame latest_;
};

}  // namespace madrigal::replay
