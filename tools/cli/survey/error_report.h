// What ibqueryerrors prints.
#pragma once

#include "madrigal/smi/subnet/names.h"
#include "madrigal/tools/cli/survey/error_filter.h"

namespace madrigal::cli {

// Returns how many ports have errors. `nodes` are those that were asked.
size_t PrintErrorReport(const Invocation& invocation, const SubnetMap& map, const NameMap& names,
                        const ErrorFilter& filter, const std::vector<NodeIndex>& nodes,
                        const CounterSample& sample);

}  // namespace madrigal::cli
