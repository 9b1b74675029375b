// SA records as saquery of infiniband-diags 44 prints them.
#pragma once

#include "madrigal/mad/wire/sa.h"
#include "madrigal/tools/cli/stock/stock_session.h"

namespace madrigal::cli {

struct SaStyle {
  const StockSession& session;
  bool has_multicast_top = false;  // The SA says that it fills this field of SwitchInfo in.
};

std::string RecordText(const ClassPortInfo& record, const SaStyle& style);
std::string RecordText(const NodeRecord& record, const SaStyle& style);
std::string RecordText(const PortInfoRecord& record, const SaStyle& style);
std::string RecordText(const SlToVlRecord& record, const SaStyle& style);
std::string RecordText(const PKeyRecord& record, const SaStyle& style);
std::string RecordText(const VlArbitrationRecord& record, const SaStyle& style);
std::string RecordText(const InformInfoRecord& record, const SaStyle& style);
std::string RecordText(const LinkRecord& record, const SaStyle& style);
std::string RecordText(const ServiceRecord& record, const SaStyle& style);
std::string RecordText(const PathRecord& record, const SaStyle& style);
std::string RecordText(const McMemberRecord& record, const SaStyle& style);
std::string RecordText(const LinearForwardingRecord& record, const SaStyle& style);
std::string RecordText(const MulticastForwardingRecord& record, const SaStyle& style);
std::string RecordText(const GuidInfoRecord& record, const SaStyle& style);
std::string RecordText(const SwitchInfoRecord& record, const SaStyle& style);
std::string RecordText(const SmInfoRecord& record, const SaStyle& style);

// The short forms of -s, -g and -m.
std::string ManagerPortText(const PortInfoRecord& record);
std::string GroupText(const McMemberRecord& record);
std::string MemberText(const McMemberRecord& record, std::string_view node_name);

}  // namespace madrigal::cli
