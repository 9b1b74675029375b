#pragma once

#include "madrigal/ca/diagnosis.h"

namespace madrigal::internal {

struct ChosenPort {
  Ca ca;
  std::string ca_name;
  PortNumber number = 0;
  bool is_sm_disabled = false;
};

// An adapter that cannot be read is passed over, and named in the error if no other will do.
absl::StatusOr<ChosenPort> ChoosePort(const Al& al, const PortChoice& choice);

// Why a port cannot carry all traffic, or OK.
absl::Status CheckPortHealth(const std::string& ca_name, const PortAttributes& port);

// An embedded adapter also goes by the name in its description, which no list shows.
std::optional<std::string> ListedNameOf(const Al& al, const std::string& other_name);

}  // namespace madrigal::internal
