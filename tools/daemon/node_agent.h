// What the daemon does for its own node: it follows the ports, keeps the configuration's
// registrations at the SA, logs traps and answers ibping.
#pragma once

#include <list>
#include <map>

#include "madrigal/ca/protocol/protocol.h"
#include "madrigal/tools/daemon/config.h"

namespace madrigal::daemon {

// Used only on the thread that runs the loop.
class NodeAgent {
 public:
  using Log = std::function<void(const std::string& line)>;

  NodeAgent(Al al, PortChoice default_port, Log log)
      : al_(std::move(al)), default_port_(std::move(default_port)), log_(std::move(log)) {}

  absl::Status Start(const Config& config);
  // Whether it has seen the ports as they were at the start.
  bool ready() const { return ready_; }
  // What the two configurations have in common is left as it is.
  void Reconfigure(const Config& config);
  std::vector<remote::QueryStatus::Registration> ListRegistrations() const;

 private:
  struct Kept {
    ConfiguredRegistration configured;
    absl::Status status = absl::UnavailableError("the SA has not answered yet");
    SaRegistration registration;  // Last, so that no callback outlasts the rest.
  };
  using PortName = std::pair<std::string, PortNumber>;

  void OnPnpEvent(const PnpEvent& event);
  void OpenWhatIsMissing();
  absl::StatusOr<SaRegistration> Register(Kept& kept);
  void Note(Kept& kept, const absl::Status& status);

  const Al al_;
  const PortChoice default_port_;
  const Log log_;
  bool answers_ping_ = false;
  bool ready_ = false;
  std::list<Kept> kept_;
  std::map<PortName, MadService> ping_services_;  // Of every InfiniBand port, open or not.
  PnpRegistration pnp_;
};

}  // namespace madrigal::daemon
