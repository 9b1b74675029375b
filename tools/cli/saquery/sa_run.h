// One run of saquery: what its queries and its reports share.
#pragma once

#include "madrigal/al/base/status.h"
#include "madrigal/tools/cli/saquery/sa_text.h"
#include "madrigal/tools/cli/stock/field_json.h"
#include "madrigal/tools/cli/stock/smp_tables.h"

namespace madrigal::cli {

struct SaRun {
  const Invocation& invocation;
  const StockSession& session;
  const SaClient& sa;
  std::span<const std::string> operands;
  Json& records;

  template <typename Record>
  void Show(const Record& record, std::string_view text) const {
    invocation.Print("{}", text);
    if (invocation.wants_json()) records.Append(AttributeJson(record, session.show_keys));
  }

  template <typename Record>
  absl::Status ShowTable(const SaQuery<Record>& query, bool has_multicast_top = false) const {
    ASSIGN_OR_RETURN(const std::vector<Record> table, sa.GetTable(query));
    for (const Record& record : table)
      Show(record, RecordText(record, {session, has_multicast_top}));
    return absl::OkStatus();
  }
};

struct SaQueryKind {
  std::string_view name;
  std::string_view alias;
  std::string_view operands;
  absl::Status (*run)(const SaRun& run);
};

// In sa_queries.cc: one for each type of record.
std::span<const SaQueryKind> SaQueryKinds();

// In sa_reports.cc. `form` is the option that asks for it: N, L, l, G, O, U or list.
absl::Status ShowNodes(const SaRun& run, std::string_view form);
absl::Status ShowManagerPorts(const SaRun& run);
absl::Status ShowGroups(const SaRun& run);
absl::Status ShowMembers(const SaRun& run);

}  // namespace madrigal::cli
