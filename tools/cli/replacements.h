// Makes the dynamic loader give a program our libraries in place of rdma-core's.
#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "madrigal/al/base/descriptor.h"

namespace madrigal::cli {

// It must outlast the programs that it is applied to.
class Replacements {
 public:
  // Beside this program in a build, and in private folders of an installation.
  static absl::StatusOr<Replacements> Find(bool with_verbs);

  // Sets the loader's variables in this process's environment.
  void ApplyToChildren() const;

 private:
  struct Group;

  absl::Status Add(const Group& group);

  // In a form that the loader's variables can hold.
  std::vector<std::string> folders_;
  std::vector<std::string> libraries_;
  std::vector<internal::Descriptor> open_folders_;
};

}  // namespace madrigal::cli
