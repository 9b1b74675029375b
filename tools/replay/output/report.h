// Findings and a summary, as text and as JSON.
#pragma once

#include "madrigal/tools/program/json.h"
#include "madrigal/tools/replay/model/model.h"

namespace madrigal::replay {

// Labels and their texts, not yet escaped.
std::vector<std::pair<std::string, std::string>> Summarise(const Model& model);

// Unless `whole`, the report leaves out what would not fit on a screen, and says so.
std::string ReportText(const Model& model, bool whole);
cli::Json ReportJson(const Model& model);
cli::Json MomentJson(const Moment& moment);

}  // namespace madrigal::replay
