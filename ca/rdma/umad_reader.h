// Receives on a thread, for a umad descriptor that epoll cannot watch. ibsim's are such.
//
// Passing each MAD between two threads costs more than reading it. So while many responses are on
// their way, the thread stands back and lends the port to the loop.
#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "madrigal/al/base/descriptor.h"
#include "madrigal/ca/rdma/umad_port.h"

namespace madrigal::internal {

class UmadReader {
 public:
  UmadReader(UmadPort& port, QpType type);
  ~UmadReader();

  // Readable while there is something to take.
  int descriptor() const { return ready_.get(); }
  // Returns whether the port is lent.
  bool TakeAll(std::vector<UmadBuffer>& buffers);
  // While it is. With nothing to receive within a millisecond, it gives the port back and returns
  // false.
  bool ReceiveHere(UmadBuffer& buffer);
  void ExpectResponse() { ++expected_; }

 private:
  void Run();
  void Keep(UmadBuffer& buffer);
  void GiveBack();
  void SendWakeUp();

  UmadPort& port_;
  const QpType type_;
  const Descriptor ready_;
  std::atomic<bool> stopping_ = false;
  std::atomic<int> expected_ = 0;
  std::mutex mutex_;
  std::vector<UmadBuffer> received_;
  bool is_lent_ = false;
  std::condition_variable given_back_;
  std::thread thread_;
};

}  // namespace madrigal::internal
