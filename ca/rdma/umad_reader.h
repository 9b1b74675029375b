// Receives on a thread, for a umad descriptor that epoll cannot watch. ibsim's are such.
#pragma once

#include <mutex>
#include <thread>

#include "madrigal/al/internal/descriptor.h"
#include "madrigal/ca/rdma/umad_port.h"

namespace madrigal::internal {

class UmadReader {
 public:
  UmadReader(UmadPort& port, QpType type);
  ~UmadReader();

  // Readable while there is something to take.
  int descriptor() const { return ready_.get(); }
  void TakeAll(std::vector<UmadBuffer>& buffers);
  void ExpectResponse() { ++expected_; }

 private:
  void Run();
  void Keep(UmadBuffer& buffer);
  void SendWakeUp();

  UmadPort& port_;
  const QpType type_;
  const Descriptor ready_;
  std::atomic<bool> stopping_ = false;
  std::atomic<int> expected_ = 0;
  std::mutex mutex_;
  std::vector<UmadBuffer> received_;
  std::thread thread_;
};

}  // namespace madrigal::internal
