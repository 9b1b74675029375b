// Makes the dynamic loader give a program our libraries in place of rdma-core's.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "madrigal/al/base/descriptor.h"

namespace madrigal::daemon {

// It must outlast the programs that it is applied to.
class Replacements {
 public:
  // They are beside the command in a build, and in private folders of an installation. See
  // ProgramOptions::command_folder.
  static absl::StatusOr<Replacements> Find(const std::string& command_folder, bool with_verbs);

  // The loader's variables, with what this process has in them after ours.
  std::map<std::string, std::string> Variables() const;

 private:
  struct Group;

  static absl::StatusOr<Replacements> FindBy(const std::string& command_folder, bool with_verbs);
  absl::Status Add(const std::string& command_folder, const Group& group);

  // In a form that the loader's variables can hold.
  std::vector<std::string> folders_;
  std::vector<std::string> libraries_;
  std::vector<internal::Descriptor> open_folders_;
};

}  // namespace madrigal::daemon
