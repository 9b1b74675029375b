#include "madrigal/tools/daemon/metrics/exposition.h"

namespace madrigal::daemon {

using namespace internal;

namespace {

double Seconds(Duration duration) { return std::chrono::duration<double>(duration).count(); }

// For the few series that do not grow with the subnet.
class SmallFamilies {
 public:
  SmallFamilies(Page& page, MonitorSnapshot snapshot) : page_(page) {
    snapshot.ports.reset();
    snapshot.host_links.clear();
    snapshot_ = std::make_shared<const MonitorSnapshot>(std::move(snapshot));
  }

  void Add(std::string_view name, std::string_view type, std::string_view help,
           std::function<void(const MonitorSnapshot&, Samples&)> write) {
    page_.AddFamily(name, type, help,
                    [snapshot = snapshot_, write = std::move(write)](Samples& samples) {
                      write(*snapshot, samples);
                      return false;
                    });
  }
  void AddOne(std::string_view name, std::string_view type, std::string_view help,
              std::optional<uint64_t> value) {
    Add(name, type, help, [value](const MonitorSnapshot&, Samples& samples) {
      if (value) samples.Add("", *value);
    });
  }
  void AddForEachSweep(std::string_view name, std::string_view type, std::string_view help,
                       const std::function<std::optional<double>(const SweepRecord&)>& value_of) {
    Add(name, type, help, [value_of](const MonitorSnapshot& snapshot, Samples& samples) {
      if (const auto value = value_of(snapshot.topology))
        samples.Add(R"(sweep="topology")", *value);
      if (const auto value = value_of(snapshot.counters))
        samples.Add(R"(sweep="counters")", *value);
    });
  }

 private:
  Page& page_;
  std::shared_ptr<const MonitorSnapshot> snapshot_;
};

void AddSight(SmallFamilies& families, const MonitorSnapshot& snapshot) {
  const auto once_swept = [&](uint64_t value) {
    return snapshot.has_swept() ? std::optional(value) : std::nullopt;
  };
  families.AddOne("monitor_blind", "gauge",
                  "Whether the monitor cannot map the subnet or read its counters.",
                  once_swept(snapshot.blindness.ok() ? 0 : 1));
  families.AddOne("monitor_link_up", "gauge", "Whether the monitor's own port has a link.",
                  snapshot.local_link_is_up);
  families.AddOne("unread_ports", "gauge", "Active ports whose counters the last poll did not get.",
                  snapshot.blindness.ok() ? once_swept(snapshot.unread_port_count) : std::nullopt);
  families.AddOne("nodes", "gauge", "The nodes that the last discovery found.",
                  snapshot.node_count);
  families.AddOne("discovery_gaps", "gauge",
                  "What the last discovery could not learn, as 'madrigal check' lists it.",
                  snapshot.gap_count);
}

void AddSweeps(SmallFamilies& families, Instant now) {
  families.AddForEachSweep("snapshot_age_seconds", "gauge",
                           "The time since the last sweep that succeeded.",
                           [now](const SweepRecord& sweep) -> std::optional<double> {
                             if (!sweep.last_success) return std::nullopt;
                             return Seconds(std::max(now - *sweep.last_success, Duration::zero()));
                           });
  families.AddForEachSweep("sweep_interval_seconds", "gauge",
                           "The time that is set between sweeps.",
                           [](const SweepRecord& sweep) { return Seconds(sweep.interval); });
  families.AddForEachSweep("sweep_duration_seconds", "gauge", "How long the last sweep took.",
                           [](const SweepRecord& sweep) { return Seconds(sweep.last_duration); });
  families.AddForEachSweep(
      "sweeps_total", "counter", "Sweeps, with those that failed.",
      [](const SweepRecord& sweep) { return static_cast<double>(sweep.count); });
  families.AddForEachSweep(
      "sweep_failures_total", "counter", "Sweeps that gave no result at all.",
      [](const SweepRecord& sweep) { return static_cast<double>(sweep.failures); });
}

void WriteManagerCounts(const MonitorSnapshot& snapshot, Samples& samples) {
  if (!snapshot.managers) return;
  samples.Add(R"(state="master")", snapshot.managers->masters.size());
  samples.Add(R"(state="standby")", snapshot.managers->standby_count);
  samples.Add(R"(state="silent")", snapshot.managers->silent_count);
}

void WriteMasters(const MonitorSnapshot& snapshot, Samples& samples) {
  if (!snapshot.managers) return;
  for (const auto& [port, lid] : snapshot.managers->masters) {
    samples.Add(
        fmt::format(R"(guid="{}",port="{}",description="{}",lid="{}")", ToString(port.node->guid),
                    port.number, LabelText(port.node->description), Raw(lid)),
        1);
  }
}

void AddManagers(SmallFamilies& families, const MonitorSnapshot& snapshot) {
  families.Add("managers", "gauge", "Subnet managers, by what they answer. Absent while unknown.",
               WriteManagerCounts);
  families.Add("master_manager_info", "gauge", "Names the port of the master subnet manager.",
               WriteMasters);
  families.AddOne("master_manager_changes_total", "counter",
                  "How often another port has become the master subnet manager's.",
                  snapshot.master_change_count);
}

void WriteLatencies(const MonitorSnapshot& snapshot, Samples& samples) {
  const LatencyHistogram& latencies = snapshot.latencies;
  const auto& bounds = LatencyHistogram::kBoundsInSeconds;
  uint64_t count = 0;
  for (size_t index = 0; index < latencies.counts.size(); ++index) {
    count += latencies.counts[index];
    samples.Add(
        fmt::format(R"(le="{}")", index < bounds.size() ? fmt::to_string(bounds[index]) : "+Inf"),
        count, "_bucket");
  }
  samples.Add("", Seconds(latencies.sum), "_sum");
  samples.Add("", count, "_count");
}

void AddLayer(SmallFamilies& families, const DaemonFigures& daemon) {
  families.AddOne("clients", "gauge", "Connections to the daemon's socket.", daemon.clients);
  families.AddOne("traps_total", "counter",
                  "Reports of changes that the SA has sent to the monitor.", daemon.traps);
  families.Add("mads_sent_total", "counter", "MADs sent, with retries.",
               [daemon](const MonitorSnapshot& snapshot, Samples& samples) {
                 samples.Add(R"(source="monitor")", snapshot.sent);
                 samples.Add(R"(source="clients")", daemon.sent_for_clients);
               });
  families.Add("mad_retries_total", "counter", "Requests sent again after a timeout.",
               [](const MonitorSnapshot& snapshot, Samples& samples) {
                 samples.Add(R"(source="monitor")", snapshot.retries);
               });
  families.Add("mad_timeouts_total", "counter", "Requests that got no response.",
               [daemon](const MonitorSnapshot& snapshot, Samples& samples) {
                 samples.Add(R"(source="monitor")", snapshot.timeouts);
                 samples.Add(R"(source="clients")", daemon.timeouts_for_clients);
               });
  families.Add("mad_latency_seconds", "histogram",
               "From each of the monitor's requests to its response.", WriteLatencies);
}

void AddFirmware(Page& page, const MonitorSnapshot& snapshot) {
  page.AddFamily(
      "node_firmware_info", "gauge", "The firmware of a node that tells it.",
      [list = snapshot.firmware, row = size_t{0}](Samples& samples) mutable {
        if (row == list->size()) return false;
        const NodeFirmware& entry = (*list)[row++];
        samples.Add(
            fmt::format(R"(guid="{}",description="{}",device_id="{}",psid="{}",version="{}")",
                        ToString(entry.node->guid), LabelText(entry.node->description),
                        entry.device_id, LabelText(entry.psid), entry.version),
            1);
        return true;
      });
}

}  // namespace

Page PageOf(const LatestSnapshot& latest, const DaemonFigures& daemon,
            const MetricsSelection& selection, Instant now) {
  const std::shared_ptr<const MonitorSnapshot> held = latest();
  const MonitorSnapshot& snapshot = *held;
  Page page;
  SmallFamilies families(page, snapshot);
  AddSight(families, snapshot);
  AddSweeps(families, now);
  AddManagers(families, snapshot);
  AddLayer(families, daemon);
  AddPortSeries(page, latest, selection);
  AddFirmware(page, snapshot);
  return page;
}

}  // namespace madrigal::daemon
