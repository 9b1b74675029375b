// A fabric's state at one time. TakeSnapshot(), in ca/survey.h, reads that of a live one.
#pragma once

#include <memory>

#include <absl/functional/any_invocable.h>
#include <absl/functional/function_ref.h>

#include "madrigal/smi/subnet/parts.h"
#include "madrigal/smi/subnet/subnet_map.h"

namespace madrigal {

namespace internal {
struct Snapshot;
struct SnapshotAccess;
}  // namespace internal

// It is a value. One that has been moved from may only be assigned to or destroyed.
//
// The command compresses its snapshots with gzip. The library has no compression, so it takes and
// gives the bytes inside.
class SubnetSnapshot {
 public:
  // Fills the start of `room`, and returns how many bytes that took. None means the end.
  using Source = absl::AnyInvocable<absl::StatusOr<size_t>(std::span<char> room)>;

  // Both take any saved form, as LoadSubnetMap() does. `name` is for errors and warnings.
  static absl::StatusOr<SubnetSnapshot> Load(const std::string& path);
  static absl::StatusOr<SubnetSnapshot> Read(const std::string& name, Source source);

  SubnetSnapshot(const SubnetSnapshot& other);
  SubnetSnapshot(SubnetSnapshot&& other) noexcept;
  SubnetSnapshot& operator=(SubnetSnapshot other) noexcept;
  ~SubnetSnapshot();

  const SubnetMap& map() const;
  // What it holds besides the nodes and cables.
  FabricParts parts() const;
  // What was wrong with its file but did not stop it from loading.
  std::vector<std::string> ListWarnings() const;
  // A sentence for each thing that could not be read from the fabric.
  std::vector<std::string> ListUnread() const;

  // Replaces all that could name a site or a machine. What was equal stays equal.
  void Anonymize();
  // Gives `write` the bytes of a snapshot file, in pieces. kFailedPrecondition if it was loaded
  // from another form, such as a plain topology.
  absl::Status Write(absl::FunctionRef<void(ByteView)> write) const;

 private:
  friend struct internal::SnapshotAccess;

  explicit SubnetSnapshot(internal::Snapshot&& state);

  std::unique_ptr<internal::Snapshot> state_;
};

}  // namespace madrigal
