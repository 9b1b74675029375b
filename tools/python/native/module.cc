#include "madrigal/tools/python/native/bindings.h"

PYBIND11_MODULE(_native, module) {
  using namespace madrigal::python;
  module.doc() = "The library's calls, for the rest of the package. It may change in any release.";
  BindErrors(module);
  BindTask(module);
  BindWire(module);
  BindFabric(module);
  BindMap(module);
  BindSnapshot(module);
  BindRequests(module);
  BindSurveys(module);
  BindCounters(module);
  BindMonitor(module);
  BindSimulation(module);
}
