// Drives the library from the program's own epoll loop, which nothing here holds up.

#include <sys/epoll.h>

#include <cstdlib>
#include <iostream>

#include "madrigal/ca/fabric.h"

using namespace madrigal;

void Check(const absl::Status& status) {
  if (status.ok()) return;
  std::cerr << status << "\n";
  std::exit(1);
}

// Plain blocking code. As a job, it lets the loop go on while it waits.
void NameTheManager(const Port& port) {
  const SmpClient smp = port.OpenSmpClient().value();
  const Lid lid = smp.Get<PortInfo>(Route()).value().Get(PortInfo::kSmLid);
  const Guid guid = smp.Get<SmInfo>(lid).value().Get(SmInfo::kGuid);
  std::cout << "the manager is " << ToString(guid) << "\n";
}

// value() throws if a step failed. A real program would look at each status instead.
int main() {
  const Port port = Fabric::Open("demo", {.real_time = true}).value().OpenPort().value();
  const Loop& loop = port.loop();

  // One descriptor stands for all of the library's sockets and timers.
  const int library = loop.Descriptor().value();
  const int epoll = epoll_create1(EPOLL_CLOEXEC);
  epoll_event event{.events = EPOLLIN, .data = {.fd = library}};
  if (epoll_ctl(epoll, EPOLL_CTL_ADD, library, &event) != 0) return 1;

  bool finished = false;
  Check(port.Discover({}, [&](const absl::StatusOr<SubnetMap>& map) {
    Check(map.status());
    std::cout << "found " << map->nodes.size() << " nodes\n";
    Check(loop.Spawn([&] {
      NameTheManager(port);
      finished = true;
    }));
  }));
  std::cout << "discovering\n";

  while (!finished) {
    if (epoll_wait(epoll, &event, 1, -1) != 1) continue;
    // The program's own descriptors would have their branches here.
    if (event.data.fd == library) Check(loop.Poll());
  }
}
