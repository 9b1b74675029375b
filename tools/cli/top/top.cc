// madrigal top.

#include "madrigal/tools/cli/top/top.h"

#include "madrigal/al/base/text.h"
#include "madrigal/smi/subnet/names/host_list.h"
#include "madrigal/tools/cli/survey/survey.h"
#include "madrigal/tools/cli/top/live.h"
#include "madrigal/tools/cli/top/report.h"
#include "madrigal/tools/cli/top/terminal.h"
#include "madrigal/tools/monitor/daemon_monitor.h"
#include "madrigal/tools/monitor/link_pages.h"
#include "madrigal/tools/monitor/watcher.h"

namespace madrigal::cli {

using namespace internal;

namespace {

constexpr Duration kDefaultInterval = std::chrono::seconds(2);
// It takes no traps, and only a new cable does not show in the counters that it reads.
constexpr Duration kDiscoveryInterval = std::chrono::seconds(30);

// Where the readings come from.
struct Origin {
  AskForLinks ask() const {
    return [source = source.get()](const remote::QueryLinks& query) { return source->Ask(query); };
  }

  std::unique_ptr<remote::MonitorSource> source;  // Null for none.
  std::string hosts;
};

absl::StatusOr<SortKey> SortKeyOf(const Arguments& arguments) {
  const std::string name = arguments.Value("sort").value_or("rate");
  const auto* const found = std::ranges::find(kSortKeyNames, name);
  if (found == kSortKeyNames.end())
    return UsageError("--sort is rate, share, wait or errors, not " + Quoted(name));
  return static_cast<SortKey>(found - kSortKeyNames.begin());
}

// The daemon does not know this command's name map.
absl::StatusOr<std::string> HostsForDaemon(const Invocation& invocation, const std::string& hosts) {
  if (hosts.empty() || invocation.names().empty()) return hosts;
  SubnetMap mapped;
  for (const auto& [guid, text] : invocation.names())
    mapped.nodes.push_back({.guid = guid, .description = text});
  const SubnetNames names(mapped);
  ASSIGN_OR_RETURN(const std::vector<std::string> listed, ExpandHostList(hosts));
  std::vector<std::string> words;
  for (const std::string& host : listed) {
    const std::vector<NodeIndex> fits = names.FindNodes(host).value_or(std::vector<NodeIndex>());
    for (const NodeIndex index : fits) words.push_back(ToString(mapped.nodes[index].guid));
    if (fits.empty()) words.push_back(host);
  }
  return words == listed ? hosts : Join(words, ",");
}

absl::StatusOr<Origin> DaemonOrigin(const Invocation& invocation, const std::string& hosts) {
  absl::StatusOr<std::unique_ptr<remote::MonitorSource>> source = ConnectToMonitor(invocation);
  if (absl::IsFailedPrecondition(source.status())) return Origin();
  RETURN_IF_ERROR(source.status());
  ASSIGN_OR_RETURN(std::string known, HostsForDaemon(invocation, hosts));
  if (known.size() > remote::QueryLinks::kHostsBytesMax) {
    invocation.Warn(
        "the list of hosts is too long for madrigald, so top reads the counters itself");
    return Origin();
  }
  invocation.WarnIfGiven("interval", "on a daemon that polls; its --counter-interval applies");
  if (invocation.arguments().Has("trace"))
    invocation.Warn(
        "madrigald's readings are used and nothing is sent, so the trace cannot be run again");
  RETURN_IF_ERROR(invocation.OpenFabric().status());  // For its warnings.
  return Origin{*std::move(source), std::move(known)};
}

absl::StatusOr<WatchOptions> OwnWatchOptions(const Invocation& invocation,
                                             const std::string& hosts) {
  ASSIGN_OR_RETURN(const StockSettings settings, StockSettings::Read(invocation));
  WatchOptions options{.m_keys = settings.smp_options.m_keys,
                       .sweep = {settings.smp_options.send},
                       .monitor = {.topology_interval = kDiscoveryInterval,
                                   .names = invocation.names(),
                                   .asks_managers = false,
                                   .only_hosts = hosts},
                       .follows_changes = false};
  ASSIGN_OR_RETURN(options.port, invocation.ChosenPort(settings.port));
  options.port.prefers_qp0 = true;
  ASSIGN_OR_RETURN(options.monitor.counter_interval,
                   invocation.arguments().Seconds("interval", kDefaultInterval));
  return options;
}

absl::StatusOr<Origin> OwnOrigin(const Invocation& invocation, const std::string& hosts) {
  ASSIGN_OR_RETURN(WatchOptions options, OwnWatchOptions(invocation, hosts));
  ASSIGN_OR_RETURN(const Fabric fabric, invocation.OpenFabric(/*real_time=*/true));
  // So that a wrong port is an error, and not a screen that stays blind.
  ASSIGN_OR_RETURN(const Port port, fabric.OpenPort(options.port, invocation.From(fabric)));
  RETURN_IF_ERROR(OpenMonitorServices(port, options).status());
  return Origin{std::make_unique<Watcher>(fabric.loop(), port.al(), std::move(options)), hosts};
}

absl::Status RunLive(const Invocation& invocation, const std::string& hosts, SortKey sorted) {
  const LiveScreen screen(invocation);
  ASSIGN_OR_RETURN(Origin origin, DaemonOrigin(invocation, hosts));
  const bool is_of_daemon = origin.source != nullptr;
  if (!is_of_daemon) {
    ASSIGN_OR_RETURN(origin, OwnOrigin(invocation, hosts));
  }
  std::vector<std::string> remarks;
  if (is_of_daemon) remarks.emplace_back("by madrigald");
  if ((invocation.made_up() & Part::kCounters) != 0) remarks.emplace_back("made up");
  Feed feed(origin.ask(), origin.hosts);
  return screen.Run(
      View(LinkTable(is_of_daemon ? invocation.names() : NameMap()), sorted, Join(remarks, ", ")),
      feed);
}

absl::StatusOr<Readings> MeasureOneInterval(const Invocation& invocation,
                                            const std::string& hosts) {
  ASSIGN_OR_RETURN(const WatchOptions options, OwnWatchOptions(invocation, hosts));
  ASSIGN_OR_RETURN(const Port port, invocation.OpenPort(options.port));
  ASSIGN_OR_RETURN(MonitorServices services, OpenMonitorServices(port, options));
  Monitor monitor(options.monitor);
  monitor.Attach(std::move(services));
  RETURN_IF_ERROR(monitor.MeasureOnce());
  const MonitorSnapshot snapshot = monitor.Snapshot();
  ASSIGN_OR_RETURN(Readings readings,
                   FetchReadings(std::bind_front(PageOfLinks, std::cref(snapshot)), hosts));
  readings.monitor.polled = WallTimeNow();
  return readings;
}

// A daemon that has only just started has yet to finish one.
absl::StatusOr<Readings> AwaitDaemonsInterval(const Origin& origin) {
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
    ASSIGN_OR_RETURN(const Readings state, origin.ask()({.hosts = origin.hosts, .count_max = 0}));
    if (!state.monitor.blindness.empty())
      return Error(Code::kUnavailable, "madrigald is blind: {}", Escaped(state.monitor.blindness));
    if (state.monitor.poll_count > 1 && !state.awaits_routes)
      return FetchReadings(origin.ask(), origin.hosts);
  }
}

absl::Status RunOnce(const Invocation& invocation, const std::string& hosts, SortKey sorted) {
  ASSIGN_OR_RETURN(const std::optional<uint64_t> count,
                   invocation.arguments().Number("count", UINT32_MAX));
  ASSIGN_OR_RETURN(const Origin origin, DaemonOrigin(invocation, hosts));
  const bool is_of_daemon = origin.source != nullptr;
  ASSIGN_OR_RETURN(Readings readings, is_of_daemon ? AwaitDaemonsInterval(origin)
                                                   : MeasureOneInterval(invocation, hosts));
  if (const std::optional<std::string> stale = Staleness(readings.monitor, WallTimeNow()))
    invocation.Warn(*stale);
  for (const std::string& caveat : CaveatsOf(readings)) invocation.Warn(caveat);
  LinkTable table(is_of_daemon ? invocation.names() : NameMap());
  table.Update(std::move(readings));
  PrintLinkTable(invocation, table, sorted, count.value_or(SIZE_MAX), is_of_daemon);
  return absl::OkStatus();
}

absl::Status RunTop(Invocation& invocation) {
  const Arguments& arguments = invocation.arguments();
  ASSIGN_OR_RETURN(const std::string hosts, HostsOperand(invocation));
  ASSIGN_OR_RETURN(const SortKey sorted, SortKeyOf(arguments));
  RETURN_IF_ERROR(arguments.Seconds("interval", kDefaultInterval).status());
  // A recording holds the two polls of one interval.
  const bool is_once = arguments.Has("once") || arguments.Has("count") || invocation.wants_json() ||
                       invocation.fabric_name().starts_with("replay:");
  return is_once || !HasScreen() ? RunOnce(invocation, hosts, sorted)
                                 : RunLive(invocation, hosts, sorted);
}

}  // namespace

Command TopCommand() {
  return {.name = "top",
          .summary = "Show the busiest, most congested and most faulty links, live",
          .operands = "[HOSTS]",
          .details =
              "A link is one direction of a cable. With HOSTS it shows only the links that their "
              "traffic crosses.\n"
              "It clears no counter, and on a daemon that monitors it uses the daemon's readings.\n"
              "\n"
              "Keys: r, s, w and e sort by rate, share of capacity, transmit waits and new errors. "
              "/ filters by\n"
              "name, p pauses, the arrows move, Enter opens a link with its history, Esc goes back "
              "and q quits.\n",
          .options = WithStockOptions(
              {{"once", 0, nullptr, "print a table of one interval, as for a pipe or --json"},
               {"sort", 0, "KEY", "rate (default), share, wait or errors"},
               {"count", 'n', "NUMBER", "as --once, with only the first so many links"},
               {"interval", 0, "SECONDS", "between readings of the counters (default 2)"}},
              "DLGKsYevd"),
          .examples = {"--fabric demo", "--fabric demo node00000,node00007 --once --sort wait"},
          .run = RunTop};
}

}  // namespace madrigal::cli
