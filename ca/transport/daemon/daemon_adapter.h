// A software adapter on a daemon's embedded fabric, with a connection and a thread of its own.
//
// The thread is for programs that sleep or watch their memory: the target of an RDMA write makes no
// calls. While a program polls, it does the work itself and the thread stays out of the way.
#pragma once

#include <functional>
#include <thread>

#include "madrigal/ca/protocol/blocking_client.h"
#include "madrigal/ca/protocol/yielder.h"
#include "madrigal/ca/transport/daemon/open_adapter.h"

namespace madrigal::transport {

class DaemonAdapter final : private FabricLink {
 public:
  // Runs a call that waits for the daemon. It lets the library give up its loop's lock meanwhile.
  using Waiter = std::function<void(const std::function<void()>& call)>;

  // On failure null, with an error number in errno and the cause in `refusal`.
  static std::unique_ptr<DaemonAdapter> Open(const std::string& socket, const std::string& from,
                                             internal::VerbsListener& listener, Waiter waiter,
                                             std::string& refusal);
  DaemonAdapter(internal::Descriptor socket, Waiter waiter)
      : client_(std::move(socket)), waiter_(std::move(waiter)) {}
  // Not for a forked child, which has no thread to stop.
  ~DaemonAdapter();

  Adapter& adapter() const { return *adapter_; }

  // Does the adapter's work on this thread for a moment, which spares two wake-ups. If `is_ready`
  // is still false, the adapter's thread has taken over, and the caller may sleep.
  void WorkUntil(const std::function<bool()>& is_ready);

 private:
  int Start(const std::string& from, internal::VerbsListener& listener);
  template <typename Request>
  int Ask(const Request& request, typename Request::Answer& answer,
          internal::Descriptor* file = nullptr);
  template <typename Answer>
  int Interpret(std::optional<remote::Reply<Answer>> reply, Answer& answer);
  int NoteRefusal(int error_number, std::string text);

  Instant Now() const override { return std::chrono::steady_clock::now(); }
  void RingFabric() override;
  void OnIdlePolling() override { sched_yield(); }
  int Call(const remote::QueryVerbs& request, remote::VerbsAttributes& answer) override;
  int Call(const remote::AddQp& request, remote::AddQp::Answer& answer) override;
  int Call(const remote::BindQp& request, remote::BindQp::Answer& answer) override;
  int Call(const remote::AttachQp& request, remote::Nothing& answer) override;
  std::string TakeRefusal() override;

  void Run();
  bool Sleep(Instant deadline);

  remote::BlockingClient client_;
  const Waiter waiter_;
  internal::Descriptor doorbell_;
  std::mutex refusal_mutex_;
  std::string refusal_;
  remote::Yielder yielder_;
  std::unique_ptr<Adapter> adapter_;
  std::optional<OpenAdapter> listing_;
  std::atomic<bool> is_closing_ = false;
  std::thread thread_;
};

}  // namespace madrigal::transport
