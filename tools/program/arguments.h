// A parsed command line. It uses getopt_long, as the stock tools do, so the same spellings work:
// options anywhere, joined letters and shortened names. It notes which options the command has
// read, so that one which is given and never read can be reported.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <tuple>

#include <absl/status/statusor.h>

#include "madrigal/al/types.h"
#include "madrigal/tools/program/command.h"

namespace madrigal::cli {

// A mistake in how the command was called, which gives exit status 2.
absl::Status UsageError(std::string_view message);
bool IsUsageError(const absl::Status& status);

class Arguments {
 public:
  // Where two options have one letter or name, the first has it.
  static absl::StatusOr<Arguments> Parse(const std::vector<Option>& options,
                                         std::vector<std::string> words,
                                         bool stop_at_operand = false);

  const std::vector<std::string>& operands() const { return operands_; }
  bool Has(std::string_view name) const { return Value(name).has_value(); }
  // The last that was given.
  std::optional<std::string> Value(std::string_view name) const;
  // Whichever of these options came last, or an empty name. Only that option counts as read.
  std::string_view LastOf(const std::vector<std::string_view>& names) const;
  // Read as C does, so 0x10 and 020 are 16. A usage error if it is not a number from `least` to
  // `most`.
  absl::StatusOr<std::optional<uint64_t>> Number(std::string_view name, uint64_t most,
                                                 uint64_t least = 0) const;

  // A time above 0 and up to a day, in seconds such as 2 or 0.5.
  absl::StatusOr<Duration> Seconds(std::string_view name, Duration otherwise) const;

  struct Given {
    Option option;
    std::string value;
  };
  // In order. Looking here reads no option.
  const std::vector<Given>& given() const { return given_; }
  // The command does what the option asks for in any case, so the option counts as read.
  void NoteImplied(std::string_view name) const { std::ignore = Value(name); }
  // The options that were given, are meant to do something, and have not been read.
  std::vector<std::string_view> Unread() const;

 private:
  std::vector<Given> given_;
  std::vector<std::string> operands_;
  mutable std::set<std::string_view> read_;
};

std::optional<uint64_t> ParseCNumber(const std::string& text);
// "2.5" or "2.5%".
std::optional<double> ParsePercent(const std::string& text);

}  // namespace madrigal::cli
