// Receives on a thread of its own from a umad descriptor that epoll cannot watch, such as ibsim's,
// and queues the MADs for the loop.
#pragma once

#include <mutex>
#include <thread>

#include "madrigal/al/base/descriptor.h"
#include "madrigal/ca/rdma/umad_port.h"

namespace madrigal::internal {

class UmadReader {
 public:
  UmadReader(UmadPort& port, QpType type);
  ~UmadReader();

  // Readable while MADs are queued.
  int descriptor() const { return ready_.get(); }
  // Replaces the contents of `buffers` with the queued MADs, oldest first.
  void TakeAll(std::vector<UmadBuffer>& buffers);

 private:
  void Run();
  void Keep(UmadBuffer& buffer);
  void SendWakeUp();

  UmadPort& port_;
  const QpType type_;
  const Descriptor ready_;
  std::atomic<bool> stopping_ = false;
  std::mutex mutex_;
  std::vector<UmadBuffer> received_;
  std::thread thread_;
};

}  // namespace madrigal::internal
