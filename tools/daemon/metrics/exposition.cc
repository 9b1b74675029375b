#include "madrigal/tools/daemon/metrics/exposition.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include "madrigal/al/base/text.h"

namespace madrigal::daemon {

using namespace internal;

namespace {

double Seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

// A label must be UTF-8, and ends up in alerts and dashboards.
std::string LabelText(const std::string& description) {
  return absl::StrReplaceAll(CleanDescription(description), {{"\\", "\\\\"}, {"\"", "\\\""}});
}

std::string InfoLabels(const PortRecord& port) {
  return fmt::format(
      R"(,type="{}",description="{}",lid="{}",rate="{}",peer_guid="{}",peer_port="{}",peer_description="{}")",
      ToString(port.type), LabelText(port.description), Raw(port.lid),
      port.rate ? ToString(*port.rate) : "", port.peer ? ToString(port.peer->node) : "",
      port.peer ? std::to_string(port.peer->port) : "", LabelText(port.peer_description));
}

class Exposition {
 public:
  explicit Exposition(const MonitorSnapshot& snapshot) : snapshot_(snapshot) {
    for (const PortRecord& port : snapshot.ports)
      keys_.push_back(
          fmt::format(R"(guid="{}",port="{}")", ToString(port.key.node), port.key.port));
  }

  void AddLinks() {
    Begin("port_info", "gauge", "Names a port and the far end that it has, or last had.");
    ForEachPort(
        [&](const PortRecord& port, const std::string& key) { Add(key + InfoLabels(port), 1); });
    Begin("port_up", "gauge", "Whether the port has a link. Absent while that is not known.");
    ForEachPort([&](const PortRecord& port, const std::string& key) {
      if (port.state) Add(key, port.state != PortState::kDown ? 1 : 0);
    });
    Begin("port_state", "gauge", "1 for Down, 2 for Init, 3 for Armed and 4 for Active.");
    ForEachPort([&](const PortRecord& port, const std::string& key) {
      if (port.state) Add(key, Raw(*port.state));
    });
    Begin("port_rate_bytes_per_second", "gauge", "The link's nominal rate.");
    ForEachPort([&](const PortRecord& port, const std::string& key) {
      if (port.rate) Add(key, Gbps(*port.rate) * 1e9 / 8);
    });
    Begin("port_degraded", "gauge", "Whether the link runs below what both ends support.");
    ForEachPort([&](const PortRecord& port, const std::string& key) {
      if (port.rate) Add(key, port.is_below_supported_rate ? 1 : 0);
    });
    Begin("port_flaps_total", "counter",
          "How often the link has gone down since the daemon started.");
    ForEachPort([&](const PortRecord& port, const std::string& key) { Add(key, port.flaps()); });
  }

  void AddCounters() {
    Begin("port_counters_read", "gauge",
          "Whether the last poll got the port's counters. If not, they are left out.");
    ForEachPort([&](const PortRecord& port, const std::string& key) {
      Add(key, port.counters_are_fresh ? 1 : 0);
    });
    for (size_t place = 0; place < kWatchedCounters.size(); ++place) AddCounter(place);
    Begin("port_saturated", "gauge", "There only while the counter is full, and so misses events.");
    ForEachPort([&](const PortRecord& port, const std::string& key) {
      for (size_t place = 0; place < kWatchedCounters.size() && port.counters_are_fresh; ++place) {
        if (const std::optional<CounterTotal>& count = port.counters[place];
            count && count->is_saturated())
          Add(fmt::format(R"({},counter="{}")", key, NameOf(kWatchedCounters[place])), 1);
      }
    });
  }

  void AddSweeps(Instant now) {
    Begin("nodes", "gauge", "The nodes that the last discovery found.");
    Add("", snapshot_.node_count);
    Begin("discovery_gaps", "gauge",
          "What the last discovery could not learn, as 'madrigal check' lists it.");
    Add("", snapshot_.gap_count);
    Begin("snapshot_age_seconds", "gauge", "The time since the last sweep that succeeded.");
    ForEachSweep([&](const SweepRecord& sweep, std::string_view label) {
      if (sweep.last_success) Add(label, Seconds(now - *sweep.last_success));
    });
    Begin("sweep_duration_seconds", "gauge", "How long the last sweep took.");
    ForEachSweep([&](const SweepRecord& sweep, std::string_view label) {
      Add(label, Seconds(sweep.last_duration));
    });
    Begin("sweeps_total", "counter", "Sweeps, with those that failed.");
    ForEachSweep(
        [&](const SweepRecord& sweep, std::string_view label) { Add(label, sweep.count); });
    Begin("sweep_failures_total", "counter", "Sweeps that gave no result at all.");
    ForEachSweep(
        [&](const SweepRecord& sweep, std::string_view label) { Add(label, sweep.failures); });
  }

  void AddLayer(const DaemonFigures& daemon) {
    const auto add_both = [&](uint64_t monitor, uint64_t clients) {
      Add(R"(source="monitor")", monitor);
      Add(R"(source="clients")", clients);
    };
    Begin("clients", "gauge", "Connections to the daemon's socket.");
    Add("", daemon.clients);
    Begin("traps_total", "counter", "Reports of changes that the SA has sent to the monitor.");
    Add("", daemon.traps);
    Begin("mads_sent_total", "counter", "MADs sent, with retries.");
    add_both(snapshot_.sent, daemon.sent_for_clients);
    Begin("mad_retries_total", "counter", "Requests sent again after a timeout.");
    Add(R"(source="monitor")", snapshot_.retries);
    Begin("mad_timeouts_total", "counter", "Requests that got no response.");
    add_both(snapshot_.timeouts, daemon.timeouts_for_clients);
    AddLatencies(snapshot_.latencies);
  }

  std::string Take() && { return std::move(text_); }

 private:
  static std::string NameOf(const Counter& counter) {
    const std::string name(counter.name);
    return CountsWords(counter) ? absl::StrReplaceAll(name, {{"_data", "_bytes"}}) : name;
  }

  void Begin(std::string_view name, std::string_view type, std::string_view help) {
    name_ = fmt::format("madrigal_{}", name);
    text_ += fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name_, help, type);
  }

  template <typename Number>
  void Add(std::string_view labels, Number value, std::string_view suffix = "") {
    text_.append(name_).append(suffix);
    if (!labels.empty()) text_.append("{").append(labels).append("}");
    text_.append(" ").append(fmt::to_string(value)).append("\n");
  }

  void ForEachPort(absl::FunctionRef<void(const PortRecord&, const std::string& key)> visit) {
    for (size_t index = 0; index < keys_.size(); ++index)
      visit(snapshot_.ports[index], keys_[index]);
  }

  void ForEachSweep(absl::FunctionRef<void(const SweepRecord&, std::string_view label)> visit) {
    visit(snapshot_.topology, R"(sweep="topology")");
    visit(snapshot_.counters, R"(sweep="counters")");
  }

  void AddCounter(size_t place) {
    const Counter& counter = kWatchedCounters[place];
    const bool counts_words = CountsWords(counter);
    Begin(fmt::format("port_{}_total", NameOf(counter)), "counter",
          fmt::format("{}{}.", counter.label, counts_words ? " times 4" : ""));
    ForEachPort([&](const PortRecord& port, const std::string& key) {
      const std::optional<CounterTotal>& count = port.counters[place];
      if (port.counters_are_fresh && count)
        Add(key, static_cast<__uint128_t>(count->total()) * (counts_words ? 4 : 1));
    });
  }

  void AddLatencies(const LatencyHistogram& latencies) {
    Begin("mad_latency_seconds", "histogram",
          "From each of the monitor's requests to its response.");
    const auto& bounds = LatencyHistogram::kBoundsInSeconds;
    uint64_t count = 0;
    for (size_t index = 0; index < latencies.counts.size(); ++index) {
      count += latencies.counts[index];
      Add(fmt::format(R"(le="{}")", index < bounds.size() ? fmt::to_string(bounds[index]) : "+Inf"),
          count, "_bucket");
    }
    Add("", Seconds(latencies.sum), "_sum");
    Add("", count, "_count");
  }

  const MonitorSnapshot& snapshot_;
  std::vector<std::string> keys_;  // Each port's two labels.
  std::string name_;
  std::string text_;
};

}  // namespace

std::string WriteExposition(const MonitorSnapshot& snapshot, const DaemonFigures& daemon,
                            Instant now) {
  Exposition exposition(snapshot);
  exposition.AddSweeps(now);
  exposition.AddLayer(daemon);
  exposition.AddLinks();
  exposition.AddCounters();
  return std::move(exposition).Take();
}

}  // namespace madrigal::daemon
