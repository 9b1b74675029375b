// Answers a vendor-class MAD on one node of the demo fabric, and asks from another.

#include <algorithm>
#include <iostream>

#include "madrigal/ca/fabric.h"

using namespace madrigal;

constexpr ManagementClass kClass{0x30};
constexpr uint32_t kOui = 0x001405;
constexpr AttributeId kGreeting{0x0010};

void Answer(const MadService& service, Mad request) {
  std::ranges::reverse(request.data().first(5));
  const absl::StatusOr<SendId> sent = service.Reply(std::move(request));
  if (!sent.ok()) std::cerr << sent.status() << "\n";
}

// value() throws if a step failed. A real program would look at each status instead.
int main() {
  const Fabric fabric = Fabric::Open("demo").value();

  const Port server = fabric.OpenPort({}, "node00007 mlx5_0").value();
  const MadService responder = server
                                   .OpenService({.management_class = kClass,
                                                 .oui = kOui,
                                                 .methods = {Method::kGet},
                                                 .on_request = Answer})
                                   .value();

  const Port client = fabric.OpenPort().value();
  const MadService requester =
      client.OpenService({.management_class = kClass, .oui = kOui}).value();
  Mad request = requester.NewMad(Method::kGet, kGreeting).value();
  std::ranges::copy(std::string_view("hello"), request.data().begin());

  // A blocking call runs the loop, and with it the responder.
  const Address to{.lid = server.Query().value().lid};
  const Mad response = requester.Request(std::move(request), to).value();
  std::cout << ToString(response.source()) << " says "
            << std::string(response.data().begin(), response.data().begin() + 5) << "\n";
}
