// One run of a command: its arguments, its output, and the fabric that its options name.
#pragma once

#include <set>

#include <fmt/format.h>

#include "madrigal/ca/fabric.h"
#include "madrigal/tools/program/arguments.h"
#include "madrigal/tools/program/json.h"
#include "madrigal/tools/program/output_names.h"

namespace madrigal::cli {

// The options that every command has.
std::vector<Option> CommonOptions();
// For the commands that serve a fabric to other programs.
inline constexpr Option kManagerOption{"sm", 0, "builtin|none",
                                       "with none, an embedded fabric starts cold"};

class Invocation {
 public:
  Invocation(std::string who, Arguments arguments)
      : who_(std::move(who)),
        arguments_(std::move(arguments)),
        wants_json_(arguments_.Has("json")) {}

  const std::string& who() const { return who_; }
  const Arguments& arguments() const { return arguments_; }

  // A command gives its result in both forms, and the one that was asked for is printed.
  bool wants_json() const { return wants_json_; }
  template <typename... Values>
  void Print(fmt::format_string<Values...> format, Values&&... values) const {
    if (!wants_json_) Write(fmt::format(format, std::forward<Values>(values)...));
  }
  void PrintJson(const Json& result, bool indented = true) const;
  void Warn(std::string_view text) const;
  // Refusing such an option could break a command line that an earlier release took.
  void WarnIfGiven(std::string_view option, std::string_view when) const;
  // For when the command has read every option that it is going to.
  void WarnOfUnreadOptions() const;
  // To standard output, whichever form was asked for.
  static void Write(std::string_view text);
  // Both fail once any of it could not be written.
  static absl::Status CheckOutput();
  static absl::Status FlushOutput();
  // Fails if writing to `path` would replace a file that the options name.
  absl::Status CheckIsNoInput(const std::optional<std::string>& path,
                              std::string_view who = "the output") const;
  // For a command whose result goes elsewhere than to standard output. Fails if --trace goes there
  // too.
  absl::Status SetOutput(NamedOutput output);

  // A number as the stock tools read one: whatever it begins with, or 0. Warns if that is not all
  // of it.
  int64_t LenientNumber(const std::string& text, int base = 0) const;
  // The same for a command that only reads. One that changes the fabric takes only a whole number.
  absl::StatusOr<int64_t> OperandNumber(const std::string& text, int base = 0) const;
  // Warns of a mistake that the stock tools let pass, unless the command changes the fabric.
  absl::Status Tolerate(std::string_view mistake, std::string_view guess) const;

  // For a command that has done its work and still has something to signal.
  void set_exit_status(int status) { exit_status_ = status; }
  int exit_status() const { return exit_status_; }

  std::string fabric_name() const;
  // The socket, if the fabric is a daemon's.
  std::optional<std::string> daemon_socket() const;
  bool uses_real_adapters() const { return fabric_name() == "rdma"; }
  // It warns of what the command is going to show although the fabric's file does not hold it.
  absl::StatusOr<Fabric> OpenFabric(bool real_time = false) const;
  // Of the fabric that was opened.
  FabricParts made_up() const { return made_up_; }
  // Any saved form, compressed or not. It warns of what was left out.
  absl::StatusOr<SubnetSnapshot> LoadSaved(const std::string& path) const;
  // For a command that has loaded the file of sim:FILE, which may be a pipe, and itself reports
  // what the file lacks. OpenFabric() then serves this.
  void ServeLoaded(SubnetSnapshot saved) { loaded_ = std::move(saved); }
  // From --node-name-map, or else the machine's own map.
  const NameMap& names() const;
  // For a daemon that does not know `name`: the GUID of the node that this map calls so, or else
  // `name`.
  std::string MappedNode(const std::string& name) const;
  // The word for --from that `fabric` knows.
  std::string From(const Fabric& fabric) const;
  absl::StatusOr<Al> OpenAl() const;
  // From -C and -P, with `defaults` for what they leave open.
  absl::StatusOr<PortChoice> ChosenPort(PortChoice defaults = {}) const;
  absl::StatusOr<Port> OpenPort(const PortChoice& defaults = {}) const;

  // Acts on --trace, once. OpenFabric() calls it, so that a mistyped command replaces no file.
  // A trace that stops gives a warning at once, and an error from Finish().
  absl::Status StartTrace() const;
  // From now on a trace that stops ends the program as SIGTERM does, and Finish() then reports it.
  static void StopWhenTraceStops();
  // Fails if any output could not be written.
  absl::Status Finish() const;

 private:
  absl::Status CheckTraceIsApart() const;
  absl::StatusOr<FabricOptions> ChosenFabricOptions() const;
  FabricParts ShownParts() const;

  std::string who_;
  Arguments arguments_;
  bool wants_json_;
  NamedOutput output_{"the output", kStandardOutput};
  int exit_status_ = 0;
  mutable std::optional<SubnetSnapshot> loaded_;
  mutable std::optional<NameMap> names_;
  mutable FabricParts made_up_ = 0;
  mutable bool trace_started_ = false;
  mutable std::set<std::string> warnings_;  // A list of targets can have one cause many times.
};

}  // namespace madrigal::cli
