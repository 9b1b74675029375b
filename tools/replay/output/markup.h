// What the parts of the HTML page share.
#pragma once

#include "madrigal/al/base/text.h"
#include "madrigal/tools/replay/model/model.h"

namespace madrigal::replay {

using internal::Html;

// The CSS class that gives the colour.
std::string_view ToneOf(const LoggedTransaction& transaction);
std::string_view ToneOf(const Event& event);

// An SVG picture with a lane for each kind of event and outcome. Each mark links to its row. A
// second picture enlarges the worst finding, if the finding is too small in the first.
std::string DrawTimeline(const Model& model, const std::vector<LoggedTransaction>& transactions);

}  // namespace madrigal::replay
