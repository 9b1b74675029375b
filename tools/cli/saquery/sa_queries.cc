// From saquery's operands and options to a query for each type of record.

#include "madrigal/al/base/text.h"
#include "madrigal/mad/wire/attributes.h"
#include "madrigal/tools/cli/saquery/sa_run.h"
#include "madrigal/tools/cli/stock/node_directory.h"

namespace madrigal::cli {

using namespace internal;

namespace {

absl::StatusOr<Gid> GidIn(std::string_view text) {
  if (const std::optional<Gid> gid = ParseGid(text)) return *gid;
  return UsageError(Quoted(text) + " is not a GID, such as fe80::2:c903:10:1");
}

// The SA can match a whole description itself, which spares it the table of all nodes.
absl::StatusOr<uint64_t> LidOfName(const SaRun& run, const std::string& name) {
  const absl::StatusOr<std::vector<NodeRecord>> described =
      run.sa.GetTable(SaQuery<NodeRecord>().Where(NodeRecord::kDescription, name));
  RETURN_IF_ERROR(described.status());
  const auto guid_of = [](const NodeRecord& node) {
    return node.Get(NodeRecord::kNodeInfo).Get(NodeInfo::kNodeGuid);
  };
  if (!described->empty() && std::ranges::count(*described, guid_of(described->front()), guid_of) ==
                                 std::ssize(*described))
    return Raw(described->front().Get(NodeRecord::kLid));
  ASSIGN_OR_RETURN(const NodeDirectory* const directory, NodeDirectory::Of(run.session));
  ASSIGN_OR_RETURN(const PortRef port, directory->FindEndPort(run.invocation, name));
  ASSIGN_OR_RETURN(const Lid lid, directory->LidOf(port));
  return Raw(lid);
}

absl::StatusOr<uint64_t> ParseLid(const SaRun& run, const std::string& text) {
  if (!IsNumber(text)) {
    absl::StatusOr<uint64_t> named = LidOfName(run, text);
    if (!MayBeMistypedNumber(text, named.status())) return named;
  }
  const int64_t lid = run.invocation.LenientNumber(text);
  if (lid >= 1 && lid <= UINT16_MAX) return lid;
  return Error(Code::kInvalidArgument, "{} is not a LID", Quoted(text));
}

// The parts of LID/PORT/BLOCK. The name of a chassis chip has slashes too, before L01, S01 or U1.
std::vector<std::string> PartsOf(std::string_view operand) {
  std::vector<std::string> parts;
  for (const std::string_view part : Split(operand, '/')) {
    const bool goes_on = parts.size() == 1 && !IsNumber(parts[0]) && !IsNumber(std::string(part));
    if (goes_on) parts[0] += fmt::format("/{}", part);
    if (!goes_on) parts.emplace_back(part);
  }
  return parts;
}

// As in the stock tool, the query gets as many of the number's low bits as its field holds.
uint64_t ReadFilter(const SaRun& run, std::string_view option, const std::string& text,
                    size_t width) {
  const std::optional<uint64_t> exact = ParseCNumber(text);
  const uint64_t value = exact ? *exact : static_cast<uint64_t>(run.invocation.LenientNumber(text));
  if (width < 64 && value >> width != 0)
    run.invocation.Warn(fmt::format("--{} has {} bits, so {} is read as {}", option, width,
                                    Quoted(text), value & ((uint64_t{1} << width) - 1)));
  return value;
}

// Gathers the parts of a query, and keeps the first error.
template <typename Record>
class Builder {
 public:
  explicit Builder(const SaRun& run) : run_(run) {}

  // An operand such as LID/PORT/BLOCK, in which any part may be left out.
  Builder& Operand(size_t index, std::initializer_list<FieldInfo> fields) {
    const std::vector<std::string> parts =
        PartsOf(index < run_.operands.size() ? std::string_view(run_.operands[index]) : "");
    for (size_t place = 0; place < std::min(parts.size(), fields.size()); ++place) {
      const std::string& part = parts[place];
      if (part.empty()) continue;
      Put(fields.begin()[place], place == 0
                                     ? ParseLid(run_, part)
                                     : static_cast<uint64_t>(run_.invocation.LenientNumber(part)));
    }
    return *this;
  }

  // As in the stock tool, most options count as not given when they are 0.
  Builder& Number(std::string_view option, const FieldInfo& field, bool zero_counts = false) {
    const std::optional<std::string> text = run_.invocation.arguments().Value(option);
    if (!text) return *this;
    const absl::StatusOr<uint64_t> value =
        option == "qkey" ? ReadKey(*text, "Q_Key: ") : ReadFilter(run_, option, *text, field.width);
    return value.ok() && *value == 0 && !zero_counts ? *this : Put(field, value);
  }

  Builder& LidOption(std::string_view option, const FieldInfo& field) {
    const std::string text = run_.invocation.arguments().Value(option).value_or("");
    return IsNumber(text) ? Number(option, field) : Put(field, ParseLid(run_, text));
  }

  // One byte that holds both a selector and its value.
  Builder& Selected(std::string_view option, const FieldInfo& selector) {
    return Number(option, {.bit = selector.bit, .width = 8});
  }

  Builder& GidText(const std::optional<std::string>& text, const Field<Record, Gid>& field) {
    const absl::StatusOr<Gid> gid = text ? GidIn(*text) : Gid{};
    status_.Update(gid.status());
    if (gid.ok() && *gid != Gid{}) query_.Where(field, *gid);
    return *this;
  }
  Builder& GidOption(std::string_view option, const Field<Record, Gid>& field) {
    return GidText(run_.invocation.arguments().Value(option), field);
  }

  Builder& Put(const FieldInfo& field, const absl::StatusOr<uint64_t>& value) {
    status_.Update(value.status());
    SetNumber(query_.record.bytes, field, value.value_or(0));
    query_.mask |= ComponentMaskOf<Record>(field);
    return *this;
  }

  absl::Status Show(bool has_multicast_top = false) const {
    return status_.ok() ? run_.ShowTable(query_, has_multicast_top) : status_;
  }

 private:
  const SaRun& run_;
  SaQuery<Record> query_;
  absl::Status status_;
};

// For the records that are picked by a LID and then perhaps further numbers.
template <typename Record, const auto&... kFurther>
absl::Status ByLid(const SaRun& run) {
  return Builder<Record>(run).Operand(0, {Record::kLid, kFurther...}).Show();
}

absl::Status ShowClassPortInfo(const SaRun& run) {
  ASSIGN_OR_RETURN(const ClassPortInfo info, run.sa.Get(SaQuery<ClassPortInfo>()));
  run.Show(info, RecordText(info, {run.session}));
  return absl::OkStatus();
}

// The built-in SA wants its key for one port's table, and release 1.0 showed that without one.
absl::Status ShowPKeyTables(const SaRun& run) {
  constexpr uint64_t kBuiltInKey = 1;
  constexpr auto kShow = ByLid<PKeyRecord, PKeyRecord::kPort, PKeyRecord::kBlock>;
  absl::Status status = kShow(run);
  if (ResponseStatus(status) != MadStatus::kSaDenied || run.session.sa_options.sm_key != 0 ||
      run.session.port.ca().Query().value_or(CaAttributes()).name != "sim0")
    return status;
  ASSIGN_OR_RETURN(
      const SaClient trusted,
      run.session.port.OpenSaClient({.sm_key = kBuiltInKey, .send = run.session.sa_options.send}));
  return kShow({run.invocation, run.session, trusted, run.operands, run.records}).ok()
             ? absl::OkStatus()
             : status;
}

absl::Status ShowSwitches(const SaRun& run) {
  constexpr uint32_t kHasMulticastTop = 1U << 3;
  ASSIGN_OR_RETURN(const ClassPortInfo info, run.sa.Get(SaQuery<ClassPortInfo>()));
  return Builder<SwitchInfoRecord>(run)
      .Operand(0, {SwitchInfoRecord::kLid})
      .Show((info.Get(ClassPortInfo::kCapabilityMask2) & kHasMulticastTop) != 0);
}

absl::Status ShowSubscriptions(const SaRun& run) {
  return Builder<InformInfoRecord>(run)
      .GidText(run.operands.empty() ? std::nullopt : std::optional(run.operands[0]),
               InformInfoRecord::kSubscriberGid)
      .Show();
}

absl::Status ShowLinks(const SaRun& run) {
  using R = LinkRecord;
  return Builder<R>(run)
      .Operand(0, {R::kFromLid, R::kFromPort})
      .Operand(1, {R::kToLid, R::kToPort})
      .Show();
}

absl::Status ShowServices(const SaRun& run) { return run.ShowTable(SaQuery<ServiceRecord>()); }

// The options that paths and groups have in common.
template <typename R>
Builder<R>& AddCommonOptions(Builder<R>& builder) {
  return builder.Number("pkey", R::kPKey)
      .Number("sl", R::kSl, true)
      .Number("tclass", R::kTrafficClass)
      .Number("flow_label", R::kFlowLabel)
      .Number("hop_limit", R::kHopLimit, true)
      .Selected("mtu", R::kMtuSelector)
      .Selected("rate", R::kRateSelector)
      .Selected("pkt_lifetime", R::kPacketLifetimeSelector);
}

absl::Status ShowPaths(const SaRun& run) {
  using R = PathRecord;
  constexpr uint64_t kAllPaths = 0x7F;
  Builder<R> builder(run);
  builder.LidOption("slid", R::kSourceLid)
      .LidOption("dlid", R::kDestinationLid)
      .GidOption("sgid", R::kSourceGid)
      .GidOption("dgid", R::kDestinationGid);
  if (const std::optional<std::string> ends = run.invocation.arguments().Value("src-to-dst")) {
    if (ends->find(':') == std::string::npos)
      return UsageError("--src-to-dst needs SOURCE:DESTINATION");
    const auto [source, destination] = SplitOnce(*ends, ':');
    if (!source.empty()) builder.Put(R::kSourceLid, ParseLid(run, std::string(source)));
    if (!destination.empty())
      builder.Put(R::kDestinationLid, ParseLid(run, std::string(destination)));
    builder.Put(R::kPathCount, kAllPaths);
  }
  if (const std::optional<std::string> ends = run.invocation.arguments().Value("sgid-to-dgid")) {
    const auto [source, destination] = SplitOnce(*ends, '-');
    builder.GidText(std::string(source), R::kSourceGid)
        .GidText(std::string(destination), R::kDestinationGid)
        .Put(R::kPathCount, kAllPaths);
  }
  return AddCommonOptions(builder)
      .Number("service_id", R::kServiceId)
      .Number("reversible", R::kReversible, true)
      .Number("numb_path", R::kPathCount, true)
      .Number("qos_class", R::kQosClass, true)
      .Show();
}

absl::Status ShowMemberRecords(const SaRun& run) {
  using R = McMemberRecord;
  Builder<R> builder(run);
  return AddCommonOptions(builder)
      .GidOption("mgid", R::kMgid)
      .GidOption("gid", R::kPortGid)
      .Number("mlid", R::kMlid)
      .Number("qkey", R::kQKey)
      .Number("scope", R::kScope)
      .Number("join_state", R::kJoinState)
      .Number("proxy_join", R::kProxyJoin, true)
      .Show();
}

constexpr SaQueryKind kKinds[] = {
    {"ClassPortInfo", "CPI", "", ShowClassPortInfo},
    {"NodeRecord", "NR", "[LID]", ByLid<NodeRecord>},
    {"PortInfoRecord", "PIR", "[LID/PORT/OPTIONS]",
     ByLid<PortInfoRecord, PortInfoRecord::kPort, PortInfoRecord::kOptions>},
    {"SL2VLTableRecord", "SL2VL", "[LID/IN_PORT/OUT_PORT]",
     ByLid<SlToVlRecord, SlToVlRecord::kInputPort, SlToVlRecord::kOutputPort>},
    {"PKeyTableRecord", "PKTR", "[LID/PORT/BLOCK]", ShowPKeyTables},
    {"VLArbitrationTableRecord", "VLAR", "[LID/PORT/BLOCK]",
     ByLid<VlArbitrationRecord, VlArbitrationRecord::kPort, VlArbitrationRecord::kBlock>},
    {"InformInfoRecord", "IIR", "[SUBSCRIBER_GID]", ShowSubscriptions},
    {"LinkRecord", "LR", "[FROM_LID/PORT [TO_LID/PORT]]", ShowLinks},
    {"ServiceRecord", "SR", "", ShowServices},
    {"PathRecord", "PR", "", ShowPaths},
    {"MCMemberRecord", "MCMR", "", ShowMemberRecords},
    {"LFTRecord", "LFTR", "[LID/BLOCK]",
     ByLid<LinearForwardingRecord, LinearForwardingRecord::kBlock>},
    {"MFTRecord", "MFTR", "[LID/POSITION/BLOCK]",
     ByLid<MulticastForwardingRecord, MulticastForwardingRecord::kPosition,
           MulticastForwardingRecord::kBlock>},
    {"GUIDInfoRecord", "GIR", "[LID/BLOCK]", ByLid<GuidInfoRecord, GuidInfoRecord::kBlock>},
    {"SwitchInfoRecord", "SWIR", "[LID]", ShowSwitches},
    {"SMInfoRecord", "SMIR", "[LID]", ByLid<SmInfoRecord>},
};

}  // namespace

std::span<const SaQueryKind> SaQueryKinds() { return kKinds; }

}  // namespace madrigal::cli
