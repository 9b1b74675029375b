// ibdiagnet's .db_csv: tables in CSV, each between a START_NAME and an END_NAME line.
#pragma once

#include "madrigal/smi/subnet/formats/parser_state.h"

namespace madrigal::internal {

bool IsDbCsvStart(std::string_view line);
absl::Status ReadDbCsv(std::string_view text, ParserState& parser);

}  // namespace madrigal::internal
