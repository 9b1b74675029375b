// The SA's requests that take long to answer. They take turns, a slice at a time, so that the rest
// of the loop goes on. Used with the loop's lock held.
#pragma once

#include <list>

#include "madrigal/ca/sim/manager/sa/administrator.h"
#include "madrigal/mad/internal/service.h"

namespace madrigal::internal {

class SaQueue {
 public:
  SaQueue(EventLoop& loop, Administrator& administrator)
      : loop_(loop), administrator_(administrator) {}

  // A small request is answered before this returns.
  void Take(const MadService& service, Mad request);

 private:
  struct Job {
    MadService service;
    Mad mad;
    MadStatus status = MadStatus::kBusy;
    Steps steps;
  };

  void RunNext();
  void Answer(std::list<Job>::iterator job);

  EventLoop& loop_;
  Administrator& administrator_;
  std::list<Job> jobs_;
  Task run_next_{[this] { RunNext(); }};
};

}  // namespace madrigal::internal
