// The reports of 'madrigal diff'.
#pragma once

#include "madrigal/smi/subnet/diff.h"
#include "madrigal/smi/subnet/plan.h"
#include "madrigal/tools/program/invocation.h"

namespace madrigal::cli {

void PrintChanges(const Invocation& invocation, const SubnetMap& before, const SubnetMap& after,
                  const std::vector<MapChange>& changes);
// What is left in `report.unplanned` is only counted.
void PrintPlanReport(const Invocation& invocation, const SubnetMap& map, const PlanReport& report);

}  // namespace madrigal::cli
