// What each table of ibdiagnet's database says of the fabric.
#pragma once

#include "madrigal/smi/subnet/formats/db_csv_row.h"
#include "madrigal/smi/subnet/formats/parser_state.h"

namespace madrigal::internal::db_csv {

struct Table {
  std::string_view name;
  FabricParts parts;  // What the file holds if the table has a row.
  absl::Status (*read)(const Row& row, ParserState& parser);
};

// Those that are read, each after those that it refers to.
std::span<const Table> Tables();

// Works out what takes several tables, once all are read.
void Complete(ParserState& parser);

}  // namespace madrigal::internal::db_csv
