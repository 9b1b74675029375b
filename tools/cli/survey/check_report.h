// A check's report, as text and as JSON.
#pragma once

#include "madrigal/smi/subnet/check.h"
#include "madrigal/tools/program/invocation.h"

namespace madrigal::cli {

void PrintCheckReport(const Invocation& invocation, const SubnetMap& map,
                      const CheckReport& report);

}  // namespace madrigal::cli
