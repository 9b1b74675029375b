// Saved fabrics.

#include <zlib.h>

#include <system_error>

#include "madrigal/tools/python/native/bindings.h"

namespace madrigal::python {
namespace {

absl::StatusOr<size_t> ReadUnpacked(gzFile file, std::span<char> room) {
  const int count = gzread(file, room.data(), static_cast<unsigned>(room.size()));
  const int error_number = errno;
  int result = Z_OK;
  gzerror(file, &result);
  if (result == Z_ERRNO)
    return absl::UnknownError("cannot read it: " + std::generic_category().message(error_number));
  if (count > 0 || result == Z_OK) return static_cast<size_t>(count);
  return absl::DataLossError("it is compressed with gzip, and is damaged or cut short");
}

py::bytes BytesOfSnapshot(const SavedFabric& saved, bool anonymize) {
  std::string bytes;
  const auto append = [&](ByteView piece) { bytes.append(piece.begin(), piece.end()); };
  Must(Unlocked([&] {
    if (!anonymize) return saved.snapshot->Write(append);
    SubnetSnapshot copy = *saved.snapshot;
    copy.Anonymize();
    return copy.Write(append);
  }));
  return bytes;
}

py::object CheckSaved(const SavedFabric& saved, const std::string& hosts) {
  const auto checked = Share(Must(Unlocked([&] { return CheckSnapshot(*saved.snapshot, hosts); })));
  return TupleOfCheck(MapIn(checked), checked->result);
}

}  // namespace

absl::StatusOr<SubnetSnapshot> LoadUnpacking(const std::string& path) {
  std::unique_ptr<gzFile_s, decltype(&gzclose)> file(gzopen(path.c_str(), "rbe"), gzclose);
  if (file == nullptr) return SubnetSnapshot::Load(path);  // For its account of the cause.
  return SubnetSnapshot::Read(path, [file = std::move(file)](std::span<char> room) {
    return ReadUnpacked(file.get(), room);
  });
}

void BindSnapshot(py::module_& module) {
  py::class_<SavedFabric>(module, "Snapshot")
      .def("contents",
           [](const SavedFabric& saved) {
             const SubnetSnapshot& snapshot = *saved.snapshot;
             return py::make_tuple(Map({saved.snapshot, &snapshot.map()}),
                                   Texts(snapshot.ListWarnings()), Texts(snapshot.ListUnread()));
           })
      .def("to_bytes", BytesOfSnapshot)
      .def("check", CheckSaved);
  module.def("load_snapshot", [](const std::string& path) {
    return SavedFabric{Share(Must(Unlocked([&] { return LoadUnpacking(path); })))};
  });
}

}  // namespace madrigal::python
