// The optional performance attributes, which only perfquery reads.
#pragma once

#include <deque>
#include <vector>

#include "madrigal/mad/wire/header.h"
#include "madrigal/tools/program/command.h"

namespace madrigal::cli {

// Fields that follow each other. A "#" in the label stands for each number below `count`, and an
// empty label for reserved bits.
struct FieldRun {
  std::string_view label;
  uint16_t width;
  int count = 1;
  FieldFormat format = FieldFormat::kDecimal;
};

struct PerfDetail {
  Option option;
  std::string_view heading;
  AttributeId attribute;
  std::vector<FieldRun> runs;
};

// In the order in which the stock tool looks at their options.
const std::vector<PerfDetail>& PerfDetails();
// The form that PortExtendedSpeedsCounters has while Reed-Solomon error correction is on.
const PerfDetail& RsFecDetail();

// The fields of a detail. Their JSON keys are their labels.
class DetailFields {
 public:
  explicit DetailFields(const PerfDetail& detail);

  std::span<const FieldInfo> all() const { return fields_; }
  // Null for the one attribute that cannot be cleared.
  const FieldInfo* counter_select() const;

 private:
  std::deque<std::string> labels_;
  std::vector<FieldInfo> fields_;
};

}  // namespace madrigal::cli
