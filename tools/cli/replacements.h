// Makes the dynamic loader give a program our libibumad in place of the real one.
#pragma once

#include <string>

#include <absl/status/statusor.h>

#include "madrigal/al/base/descriptor.h"

namespace madrigal::cli {

// It must outlast the programs that it is applied to.
class Replacements {
 public:
  // Beside this program in a build, and in a private folder of an installation.
  static absl::StatusOr<Replacements> Find();

  // Sets the loader's variables in this process's environment.
  void ApplyToChildren() const;

 private:
  static absl::StatusOr<Replacements> In(const std::string& folder);

  std::string folder_;  // In a form that the loader's variables can hold.
  internal::Descriptor open_folder_;
};

}  // namespace madrigal::cli
