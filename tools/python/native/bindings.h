// What the parts of madrigal._native share. _native.pyi describes each call.
#pragma once

#include <pybind11/stl.h>

#include "madrigal/ca/fabric.h"
#include "madrigal/ca/survey.h"
#include "madrigal/tools/python/native/task.h"

namespace madrigal::python {

struct OpenFabric : Resource {
  Fabric fabric;
  Runner runner;
  NameMap names;
};

struct OpenPort : Resource {
  // A job that was interrupted may still hold a handle.
  ~OpenPort() { Close(); }

  void Close() const;

  Port port;
  Runner runner;
  SurveyOptions options;
  std::optional<FabricParts> made_up;
  // Each run of a monitor holds a copy until it has ended.
  std::shared_ptr<void> run_token = std::make_shared<bool>();
};

// Its methods need the GIL.
class Map {
 public:
  explicit Map(std::shared_ptr<const SubnetMap> map, NameMap names = {})
      : map_(std::move(map)), name_map_(std::move(names)) {}

  const SubnetMap& get() const { return *map_; }
  const std::shared_ptr<const SubnetMap>& shared() const { return map_; }
  const SubnetNames& names() {
    if (!names_) names_.emplace(*map_, name_map_);
    return *names_;
  }

 private:
  std::shared_ptr<const SubnetMap> map_;
  NameMap name_map_;
  std::optional<SubnetNames> names_;
};

template <typename T>
std::shared_ptr<const T> Share(T value) {
  return std::make_shared<const T>(std::move(value));
}

// The map inside a result, which it keeps alive.
template <typename T>
Map MapIn(const std::shared_ptr<const Surveyed<T>>& surveyed) {
  return Map({surveyed, &surveyed->map});
}

struct SavedFabric {
  std::shared_ptr<const SubnetSnapshot> snapshot;
};

// Starts `work` as a job, on a port of its own. Cancelling destroys that port, which ends any call.
using SurveyWork = std::function<Result(const Port& port, const SurveyOptions& options)>;
Owned<Task> StartSurvey(const OpenPort& open, SurveyWork work);

// (node, port), or None.
py::object TupleOfRef(PortRef ref);
py::object TupleOfCheck(Map map, const CheckReport& report);

// Any saved form, compressed or not.
absl::StatusOr<SubnetSnapshot> LoadUnpacking(const std::string& path);

void BindWire(py::module_& module);
void BindFabric(py::module_& module);
void BindMap(py::module_& module);
void BindSnapshot(py::module_& module);
void BindRequests(py::module_& module);
void BindSurveys(py::module_& module);
void BindCounters(py::module_& module);
void BindMonitor(py::module_& module);
void BindSimulation(py::module_& module);

}  // namespace madrigal::python
