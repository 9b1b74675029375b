#include "madrigal/tools/cli/perfquery/perf_details.h"

#include "madrigal/mad/wire/perf.h"

namespace madrigal::cli {
namespace {

constexpr AttributeId kExtendedSpeeds{0x1F};

FieldRun Hex(std::string_view label, uint16_t width, int count = 1) {
  return {label, width, count, FieldFormat::kHex};
}

// Most begin as PortCounters does.
PerfDetail Usual(Option option, std::string_view heading, uint16_t attribute,
                 std::vector<FieldRun> counters) {
  counters.insert(counters.begin(), {{"", 8}, {"PortSelect", 8}, Hex("CounterSelect", 16)});
  return {option, heading, AttributeId{attribute}, std::move(counters)};
}

template <typename Attribute>
PerfDetail FromLayout(Option option, std::string_view heading) {
  PerfDetail detail{option, heading, Attribute::kId};
  for (const FieldInfo& field : Attribute::kFields)
    detail.runs.push_back({field.label, field.width, 1, field.format});
  return detail;
}

PerfDetail ExtendedSpeeds(std::string_view heading, std::vector<FieldRun> counters) {
  counters.insert(counters.begin(), {{"", 8},
                                     {"PortSelect", 8},
                                     {"", 48},
                                     Hex("CounterSelect", 64),
                                     {"SyncHeaderErrorCounter", 16},
                                     {"UnknownBlockCounter", 16}});
  return {{"extended_speeds", 'T', nullptr, "the counters of extended speeds"},
          heading,
          kExtendedSpeeds,
          std::move(counters)};
}

PerfDetail SamplesControl() {
  return {{"smplctl", 'c', nullptr, "the sampling control"},
          "PortSamplesControl",
          AttributeId{0x10},
          {Hex("OpCode", 8),
           {"PortSelect", 8},
           Hex("Tick", 8),
           {"", 5},
           {"CounterWidth", 3},
           {"", 2},
           Hex("CounterMask0", 3),
           Hex("CounterMasks1to9", 27),
           {"", 1},
           Hex("CounterMasks10to14", 15),
           {"SampleMechanisms", 8},
           {"", 6},
           {"SampleStatus", 2},
           Hex("OptionMask", 64),
           Hex("VendorMask", 64),
           {"SampleStart", 32},
           {"SampleInterval", 32},
           Hex("Tag", 16),
           Hex("CounterSelect#", 16, 15),
           {"", 32},
           Hex("SamplesOnlyOptionMask", 64)}};
}

}  // namespace

const std::vector<PerfDetail>& PerfDetails() {
  static const std::vector<PerfDetail> kDetails{
      Usual({"xmtsl", 'X', nullptr, "data sent, by SL"}, "PortXmitDataSL counters", 0x36,
            {{"XmtDataSL#", 32, 16}}),
      Usual({"rcvsl", 'S', nullptr, "data received, by SL"}, "PortRcvDataSL counters", 0x37,
            {{"RcvDataSL#", 32, 16}}),
      FromLayout<PortXmitDiscardDetails>({"xmtdisc", 'D', nullptr, "discards, by cause"},
                                         "PortXmitDiscardDetails counters"),
      FromLayout<PortRcvErrorDetails>({"rcverr", 'E', nullptr, "receive errors, by cause"},
                                      "PortRcvErrorDetails counters"),
      ExtendedSpeeds("PortExtendedSpeedsCounters counters",
                     {{"ErrorDetectionCounterLane#", 16, 12},
                      {"FECCorrectableBlockCtrLane#", 32, 12},
                      {"FECUncorrectableBlockCtrLane#", 32, 12}}),
      Usual({"oprcvcounters", 0, nullptr, "what was received, by opcode"},
            "PortOpRcvCounters counters", 0x17, {{"PortOpRcvPkts", 32}, {"PortOpRcvData", 32}}),
      Usual({"flowctlcounters", 0, nullptr, "flow control packets"}, "PortFlowCtlCounters counters",
            0x18, {{"PortXmitFlowPkts", 32}, {"PortRcvFlowPkts", 32}}),
      Usual({"vloppackets", 0, nullptr, "packets received, by opcode and VL"},
            "PortVLOpPackets counters", 0x19, {{"PortVLOpPackets#", 16, 16}}),
      Usual({"vlopdata", 0, nullptr, "data received, by opcode and VL"}, "PortVLOpData counters",
            0x1A, {{"PortVLOpData#", 32, 16}}),
      Usual({"vlxmitflowctlerrors", 0, nullptr, "flow control update errors, by VL"},
            "PortVLXmitFlowCtlUpdateErrors counters", 0x1B,
            {{"PortVLXmitFlowCtlUpdateErrors#", 2, 16}}),
      Usual({"vlxmitcounters", 0, nullptr, "ticks spent waiting to send, by VL"},
            "PortVLXmitWaitCounters counters", 0x1C, {{"PortVLXmitWait#", 16, 16}}),
      Usual({"swportvlcong", 0, nullptr, "congestion discards, by VL"},
            "SwPortVLCongestion counters", 0x30, {{"SWPortVLCongestion#", 16, 16}}),
      Usual({"rcvcc", 0, nullptr, "congestion notices received"}, "PortRcvConCtrl counters", 0x31,
            {{"PortPktRcvFECN", 32}, {"PortPktRcvBECN", 32}}),
      Usual({"slrcvfecn", 0, nullptr, "forward congestion notices, by SL"},
            "PortSLRcvFECN counters", 0x32, {{"PortSLRcvFECN#", 32, 16}}),
      Usual({"slrcvbecn", 0, nullptr, "backward congestion notices, by SL"},
            "PortSLRcvBECN counters", 0x33, {{"PortSLRcvBECN#", 32, 16}}),
      Usual({"xmitcc", 0, nullptr, "time spent congested"}, "PortXmitConCtrl counters", 0x34,
            {{"PortXmitTimeCong", 32}}),
      Usual({"vlxmittimecc", 0, nullptr, "time spent congested, by VL"},
            "PortVLXmitTimeCong counters", 0x35, {{"PortVLXmitTimeCong#", 32, 15}}),
      SamplesControl(),
  };
  return kDetails;
}

const PerfDetail& RsFecDetail() {
  static const PerfDetail kDetail =
      ExtendedSpeeds("PortExtendedSpeedsCounters with RS-FEC Active counters",
                     {{"", 192},
                      {"FECCorrectableSymbolCtrLane#", 32, 12},
                      {"", 384},
                      {"PortFECCorrectableBlockCtr", 32},
                      {"PortFECUncorrectableBlockCtr", 32},
                      {"PortFECCorrectedSymbolCtr", 32}});
  return kDetail;
}

DetailFields::DetailFields(const PerfDetail& detail) {
  uint16_t bit = 0;
  for (const FieldRun& run : detail.runs) {
    for (int number = 0; number < run.count; ++number, bit += run.width) {
      std::string& label = labels_.emplace_back(run.label);
      if (label.ends_with('#')) label.replace(label.size() - 1, 1, std::to_string(number));
      if (!label.empty()) fields_.push_back({label, label, bit, run.width, run.format});
    }
  }
}

const FieldInfo* DetailFields::counter_select() const {
  const auto found = std::ranges::find(fields_, "CounterSelect", &FieldInfo::label);
  return found != fields_.end() ? &*found : nullptr;
}

}  // namespace madrigal::cli
