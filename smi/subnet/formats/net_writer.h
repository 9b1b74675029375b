// Writes the formats of ibnetdiscover 44.
#pragma once

#include "madrigal/smi/subnet/names.h"
#include "madrigal/smi/subnet/subnet_map.h"

namespace madrigal::internal {

struct NetFileOptions {
  NameMap names;
  std::string time = "an unknown date";  // As ctime() words it.
  std::string more_header;               // Whole lines, each a comment.
  bool port_details = false;             // What -f adds.
  bool by_chassis = false;               // What -g does.
};

// Switches come first, then adapters, then routers, in each chassis and then outside them.
std::string WriteNetFile(const SubnetMap& map, const NetFileOptions& options);
// What -p prints.
std::string WritePortList(const SubnetMap& map, const NameMap& names);
// What -H, -S or -R prints.
std::string WriteNodeList(const SubnetMap& map, const NameMap& names, NodeType type);

}  // namespace madrigal::internal
