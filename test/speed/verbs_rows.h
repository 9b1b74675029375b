#pragma once

#include "madrigal/test/speed/table.h"

namespace madrigal::testing_support {

void AddVerbsRows(Table& table);

}  // namespace madrigal::testing_support
