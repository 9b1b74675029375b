#include "madrigal/tools/cli/perfquery/perf_run.h"

#include "madrigal/al/base/status.h"
#include "madrigal/mad/perf/counters.h"
#include "madrigal/mad/wire/attributes.h"
#include "madrigal/tools/cli/stock/field_json.h"
#include "madrigal/tools/cli/stock/field_text.h"

namespace madrigal::cli {

using namespace internal;

namespace {

using Wide = PortCountersExtended;

void Show(const PerfRun& run, PortNumber port, PortCounters counters) {
  if (!run.Supports(PerfCapabilities::kTransmitWait)) counters.Set(PortCounters::kTransmitWait, 0);
  run.invocation.Print("# Port counters: {} port {} (CapMask: 0x{:02X})\n{}", run.target.text, port,
                       run.capabilities.Get(ClassPortInfo::kCapabilityMask),
                       FieldLines(PortCounters::kFields, counters.bytes));
  run.readings.Append(AttributeJson(counters));
}

// Only the groups of counters that the agent says it has.
void Show(const PerfRun& run, PortNumber port, const Wide& counters) {
  const uint32_t mask2 = run.capabilities.Get(ClassPortInfo::kCapabilityMask2);
  std::vector<FieldInfo> fields{Wide::kPort, Wide::kCounterSelect};
  const auto add = [&](const FieldInfo& first, const FieldInfo& last) {
    std::ranges::copy_if(Wide::kFields, std::back_inserter(fields), [&](const FieldInfo& each) {
      return each.bit >= first.bit && each.bit <= last.bit;
    });
  };
  add(Wide::kTransmitData, run.Supports(PerfCapabilities::kExtendedWidth)
                               ? Wide::kMulticastReceivePackets
                               : Wide::kReceivePackets);
  if ((mask2 & PerfCapabilities::kExtendedErrorCounters) != 0) {
    fields.push_back(Wide::kCounterSelect2);
    add(Wide::kSymbolErrors, Wide::kQp1Dropped);
  }
  run.invocation.Print(
      "# Port extended counters: {} port {} (CapMask: 0x{:02X} CapMask2: 0x{:07X})\n{}",
      run.target.text, port, run.capabilities.Get(ClassPortInfo::kCapabilityMask), mask2,
      FieldLines(fields, counters.bytes));
  run.readings.Append(FieldsJson(fields, counters.bytes));
}

template <typename Counters>
absl::Status ReadAll(const PerfRun& run) {
  auto sum = Counters().Set(Counters::kPort, kAllPorts);
  for (const PortNumber port : run.ports) {
    ASSIGN_OR_RETURN(const Counters counters,
                     run.perf.Get<Counters>(run.address, port, run.send()));
    AddCounters(Counters::kFields, counters.bytes, sum.bytes);
    sum.Set(Counters::kCounterSelect, counters.Get(Counters::kCounterSelect));
    if (!run.summed) Show(run, port, counters);
  }
  if (run.summed) Show(run, kAllPorts, sum);
  return absl::OkStatus();
}

// As with the stock tool, a mask of 0 means all, and with -x every error counter is cleared
// whatever the mask.
uint32_t ResetMask(const PerfRun& run, bool extended) {
  auto mask = static_cast<uint32_t>(run.reset_mask.value_or(0xFFFF));
  const uint32_t optional = (run.Supports(PerfCapabilities::kTransmitWait) ? 1U : 0U) |
                            (run.Supports(PerfCapabilities::kQp1Dropped) ? 2U : 0U);
  if (extended) mask |= 0x0FFF'0000 | optional << 28;
  if (!extended && !run.reset_mask) mask |= optional << 16;
  return mask != 0 ? mask : UINT32_MAX;
}

template <typename Counters>
absl::Status ReadAndReset(const PerfRun& run) {
  if (run.reads()) RETURN_IF_ERROR(ReadAll<Counters>(run));
  if (!run.resets()) return absl::OkStatus();
  const uint32_t mask = ResetMask(run, std::is_same_v<Counters, Wide>);
  auto selection = Counters().Set(Counters::kCounterSelect, static_cast<uint16_t>(mask));
  SetNumber(selection.bytes, Counters::kCounterSelect2, mask >> 16);
  for (const PortNumber port : run.ports)
    RETURN_IF_ERROR(run.perf.Clear(run.address, selection.Set(Counters::kPort, port), run.send()));
  return absl::OkStatus();
}

absl::StatusOr<bool> UsesReedSolomon(const PerfRun& run) {
  constexpr uint32_t kReportsFecMode = 1;
  constexpr uint16_t kReedSolomon = 2;
  constexpr uint16_t kReedSolomon544 = 4;
  ASSIGN_OR_RETURN(const SmpClient smp, run.session.port.OpenSmpClient(run.session.smp_options));
  const absl::StatusOr<PortInfoExtended> info =
      smp.Get<PortInfoExtended>(run.target.route, run.ports[0]);
  if (ResponseStatus(info.status())) return false;
  RETURN_IF_ERROR(info.status());
  const uint16_t mode = info->Get(PortInfoExtended::kFecModeActive);
  return (info->Get(PortInfoExtended::kCapabilityMask) & kReportsFecMode) != 0 &&
         (mode == kReedSolomon || mode == kReedSolomon544);
}

}  // namespace

absl::Status RunCounters(const PerfRun& run) {
  return run.invocation.arguments().Has("extended") ? ReadAndReset<Wide>(run)
                                                    : ReadAndReset<PortCounters>(run);
}

absl::Status RunDetail(const PerfRun& run, const PerfDetail& detail) {
  const bool may_differ = detail.attribute == RsFecDetail().attribute && run.reads() &&
                          run.Supports(PerfCapabilities::kRsFecCounters);
  ASSIGN_OR_RETURN(const bool reed_solomon, may_differ ? UsesReedSolomon(run) : false);
  const PerfDetail& form = reed_solomon ? RsFecDetail() : detail;
  const DetailFields fields(form);
  const FieldInfo* const select = fields.counter_select();
  if (run.reads() || select == nullptr) {
    ASSIGN_OR_RETURN(Mad query, run.perf.NewQuery(form.attribute, run.ports[0]));
    ASSIGN_OR_RETURN(Mad response, run.perf.Request(std::move(query), run.address, run.send()));
    response.ResizeData(kMadSize - 64);  // A peer may have sent less.
    run.invocation.Print("# {}: {} port {}\n{}", form.heading, run.target.text, run.ports[0],
                         FieldLines(fields.all(), response.data()));
    run.readings.Append(FieldsJson(fields.all(), response.data()));
  }
  if (!run.resets() || select == nullptr) return absl::OkStatus();
  ASSIGN_OR_RETURN(Mad reset, run.perf.NewQuery(form.attribute, run.ports[0]));
  SetNumber(reset.data(), *select, run.reset_mask.value_or(0) != 0 ? *run.reset_mask : UINT64_MAX);
  return run.perf
      .Request(std::move(reset.Set(Header::kMethod, Method::kSet)), run.address, run.send())
      .status();
}

}  // namespace madrigal::cli
