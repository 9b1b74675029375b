#include "madrigal/al/provider/port_chooser.h"

#include <gtest/gtest.h>

namespace madrigal::internal {
namespace {

// One letter a port: Active, in Init, Polling, Disabled, Active on Ethernet, or a Switch's port 0.
CaAttributes AdapterWithPorts(std::string_view letters) {
  CaAttributes adapter;
  for (const char letter : letters) {
    PortAttributes& port = adapter.ports.emplace_back();
    port.number = letter == 'S' ? 0 : static_cast<PortNumber>(adapter.ports.size());
    if (letter == 'E') port.link_layer = LinkLayer::kEthernet;
    if (letter == 'D') port.physical_state = PhysicalState::kDisabled;
    if (letter == 'D' || letter == 'P') continue;
    port.physical_state = PhysicalState::kLinkUp;
    port.state = letter == 'I' ? PortState::kInit : PortState::kActive;
  }
  return adapter;
}

TEST(PortChooser, TakesTheFirstOfTheBestPortsThatMeetTheCriteria) {
  const struct {
    std::vector<std::string_view> adapters;
    PortCriteria criteria;
    std::string_view chosen;  // The adapter's index and the port's number.
  } kCases[] = {
      {{"PA", "A"}, {}, "0/2"},
      {{"DP", "IA"}, {}, "1/2"},
      {{"P", "II"}, {}, "1/1"},
      {{"DP"}, {}, "0/2"},
      {{"E", "D"}, {}, "1/1"},
      {{"E"}, {}, "0/1"},
      {{"E"}, {.allows_ethernet = false}, "none"},
      {{"AP", "A", "AI"}, {.number = 2}, "2/2"},
      {{"AA"}, {.number = 3}, "none"},
      {{"S"}, {}, "0/0"},
      {{"S"}, {.number = 1}, "none"},
      {{"S"}, {.number = 1, .switch_matches_any_number = true}, "0/0"},
      {{"S", "A"}, {.number = -1, .switch_matches_any_number = true}, "none"},
  };
  for (const auto& each : kCases) {
    PortChooser chooser(each.criteria);
    std::string chosen = "none";
    for (size_t index = 0; index < each.adapters.size(); ++index) {
      const CaAttributes adapter = AdapterWithPorts(each.adapters[index]);
      if (const PortAttributes* port = chooser.Consider(adapter))
        chosen = std::to_string(index) + "/" + std::to_string(port->number);
    }
    EXPECT_EQ(chosen, each.chosen) << "row " << &each - kCases;
  }
}

TEST(PortChooser, IsFinalOnlyWithAnActiveInfiniBandPort) {
  PortChooser chooser({});
  chooser.Consider(AdapterWithPorts("EIPD"));
  EXPECT_FALSE(chooser.is_final());
  chooser.Consider(AdapterWithPorts("A"));
  EXPECT_TRUE(chooser.is_final());
}

}  // namespace
}  // namespace madrigal::internal
