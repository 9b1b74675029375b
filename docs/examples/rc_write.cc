// Writes into another host's memory over a reliable connection, and again after a cable is pulled.

#include <iostream>

#include "madrigal/al/verbs.h"
#include "madrigal/ca/fabric.h"

using namespace madrigal;

struct End {
  Port port;
  std::vector<uint8_t> memory = std::vector<uint8_t>(4096);
  Mr mr = Mr::Register(port.pd(), memory, {.remote_write = true}).value();
  Cq cq = Cq::Create(port.ca()).value();
  RcQp qp = RcQp::Create(port.pd(), port.number(), {.send_cq = cq}).value();

  absl::Status ConnectTo(const End& peer) const {
    return qp.Connect({.peer = {.lid = peer.port.Query().value().lid, .qp = peer.qp.number()}});
  }
};

// value() throws if a step failed. A real program would look at each status instead.
int main() {
  const Fabric fabric = Fabric::Open("demo").value();
  End writer{fabric.OpenPort({}, "node00000").value()};
  const End target{fabric.OpenPort({}, "node00007").value()};
  if (!writer.ConnectTo(target).ok() || !target.ConnectTo(writer).ok()) return 1;

  const WorkRequest write{.kind = WorkKind::kWrite,
                          .remote = target.mr.RemoteOf(target.memory.data())};
  for (const bool is_plugged : {true, false}) {
    ++writer.memory[0];
    if (!fabric.OpenSimulation().value().SetLinkUp("node00007", 1, is_plugged).ok() ||
        !writer.qp.PostSend(write, {writer.mr.SgeOf(writer.memory)}).ok()) {
      return 1;
    }
    const WorkCompletion completion = writer.cq.Wait().value();
    std::cout << ToString(completion.status) << ", and the target has " << int{target.memory[0]}
              << "\n";
  }
}
