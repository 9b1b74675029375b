#pragma once

#include "madrigal/test/speed/table.h"

namespace madrigal::testing_support {

void AddVerbsRows(Table& table);
void AddConnectionRows(Table& table);

}  // namespace madrigal::testing_support
