// Sends numbered messages over message_channel.h, while the link between the hosts stalls.

#include "message_channel.h"

#include <iostream>

#include "madrigal/ca/fabric.h"

using namespace example;
using namespace std::chrono_literals;

// value() throws if a step failed. A real program would look at each status instead.
int main() {
  const Fabric fabric = Fabric::Open("demo").value();
  const Simulation simulation = fabric.OpenSimulation().value();
  const auto print = [](const std::string& peer, const std::string& message) {
    std::cout << peer << " says " << message << "\n";
  };
  const auto complain = [](const std::string& peer, const absl::Status& cause) {
    if (!cause.ok()) std::cout << "with " << peer << ": " << cause.message() << "\n";
  };
  ChannelHost server(fabric.OpenPort({}, "node00007").value(), {"server", print});
  ChannelHost client(fabric.OpenPort({}, "node00001").value(), {"client", print, complain});
  server.Listen(1, 987);
  client.Dial("server", {{1, {"127.77.0.8", 987}}});

  int count = 0;
  for (const bool is_stalled : {false, true, false}) {
    if (!simulation.SetLinkStalled("node00007", 1, is_stalled).ok()) return 1;
    client.Send("server", "message " + std::to_string(++count));
    if (!fabric.loop().RunFor(65s).ok()) return 1;
  }
  client.Close();
  std::cout << client.buffers_in_use() << " buffers are still in use\n";
}
