// Runs a connection manager's engine as a MAD service on each port of an adapter.
#pragma once

#include "madrigal/mad/cm/engine/engine.h"
#include "madrigal/mad/internal/service.h"
#include "madrigal/mad/sa/query.h"

namespace madrigal::internal {

class CmService : public PdObject {
 public:
  using PathCallback = absl::AnyInvocable<void(absl::StatusOr<PathRecord>) &&>;

  // Takes the class on every port. kAlreadyExists if another user holds it.
  absl::Status Open();

  // Calls `use(engine)`, and then carries out the actions that follow from that.
  void WithEngine(absl::FunctionRef<void(CmEngine&)> use);

  // Asks the port's SA. Unless this fails, `done` is called once, from a task.
  absl::StatusOr<SendId> QueryPath(PortNumber port, const SaQuery<PathRecord>& query,
                                   PathCallback done);
  void CancelPathQuery(PortNumber port, SendId id);

 protected:
  CmService(CaObject& ca, const CmEngine::Options& options)
      : PdObject(ca, "CmService"), ca_guid_(options.ca_guid), engine_(options) {}

  bool has_work() const { return engine_.size() > 0 || !held_.empty(); }

  virtual bool Listens(uint64_t service, bool is_datagram) const = 0;
  // Whether a program has bound the service, and may be about to listen.
  virtual bool IsOnlyBound(uint64_t service) const = 0;
  virtual Mtu MtuOf(PortNumber port) const = 0;
  // It may use the engine.
  virtual void OnNews(const CmNews& news) = 0;
  // The engine has no action left.
  virtual void OnSettled() = 0;
  void OnDestroying() override;

 private:
  struct PortServices {
    MadService cm;
    MadService sa;
  };

  void OnMad(PortNumber port, const Mad& mad);
  void ReleaseOldest();
  void Take(const Packet& packet, const CmWay& way);
  void Do(const CmSend& send);
  void Do(const CmNews& news) { OnNews(news); }
  void Do(const CmChange& change) const;
  std::string Details() const override;

  const Guid ca_guid_;
  CmEngine engine_;
  std::map<PortNumber, PortServices> ports_;
  std::deque<std::pair<Instant, CmSend>> held_;  // REQs that wait for their listener.
  Task release_{[this] { ReleaseOldest(); }};
  std::optional<Instant> timer_deadline_;
  Task timer_{[this] { WithEngine([](CmEngine& /*engine*/) {}); }};
};

}  // namespace madrigal::internal
