// The list of devices, which has the one adapter of the node that the program sits on.

#include <endian.h>

#include "madrigal/ca/protocol/no_cancel.h"
#include "madrigal/ca/protocol/socket_path.h"
#include "madrigal/tools/dropin/preload/device_files.h"
#include "madrigal/tools/dropin/verbs/context.h"

namespace madrigal::verbs {
namespace {

struct Device : ibv_device {
  // A provider such as libmlx5 knows its own devices by a pointer here.
  std::array<void*, 32> provider_part{};
  std::atomic<uint64_t> guid = 0;
};

std::optional<v1::CaAttributes> NoAdapter(const std::string& cause) {
  Complain(cause);
  return std::nullopt;
}

std::optional<v1::CaAttributes> FindAdapter() {
  const std::optional<std::string> path = remote::SocketOfEnvironment();
  if (!path) return NoAdapter(remote::kNeedsDaemon);
  internal::Descriptor socket = remote::ConnectTo(*path);
  if (!socket.valid())
    return NoAdapter("cannot reach a daemon at " + *path + ": " + std::strerror(errno));
  remote::BlockingClient client(std::move(socket));
  const auto welcome = client.Greet(remote::CompleteAttachmentName(""));
  if (!welcome || !welcome->answer)
    return NoAdapter(welcome ? welcome->outcome.message : "the daemon has gone");
  if (!welcome->answer->embedded)
    return NoAdapter("a daemon lends queue pairs only on an embedded fabric");
  const auto names = client.Call(remote::ListCas());
  if (!names || !names->answer || names->answer->empty()) return std::nullopt;
  const auto reply = client.Call(remote::QueryCa{names->answer->front()});
  if (!reply || !reply->answer) return std::nullopt;
  if (reply->answer->node_type == NodeType::kSwitch)
    return NoAdapter("this node is a switch, which has no queue pairs; choose a host with --from");
  return reply->answer;
}

// Programs keep the pointer after they have freed the list, so the device lasts for ever.
Device* MakeDevice(const std::string& own_name) {
  const char* const chosen = remote::NonEmptyVariable("MADRIGAL_UMAD_CA");
  const std::string name = chosen != nullptr ? chosen : own_name;
  auto* const device = new Device();
  device->node_type = IBV_NODE_CA;
  device->transport_type = IBV_TRANSPORT_IB;
  name.copy(device->name, sizeof(device->name) - 1);
  preload::kDeviceName.copy(device->dev_name, sizeof(device->dev_name) - 1);
  // Programs look there to learn whether the device is still present.
  std::strcpy(device->dev_path, "/dev/null");
  ("/sys/class/infiniband/" + name).copy(device->ibdev_path, sizeof(device->ibdev_path) - 1);
  return device;
}

}  // namespace
}  // namespace madrigal::verbs

ibv_device** ibv_get_device_list(int* num_devices) {
  const madrigal::remote::NoCancel no_cancel;
  const std::optional<madrigal::v1::CaAttributes> adapter = madrigal::verbs::FindAdapter();
  if (num_devices != nullptr) *num_devices = adapter ? 1 : 0;
  auto** const list = new ibv_device*[2]{};
  if (!adapter) return list;
  static madrigal::verbs::Device* const device = madrigal::verbs::MakeDevice(adapter->name);
  device->guid = madrigal::Raw(adapter->node_guid);
  list[0] = device;
  return list;
}

void ibv_free_device_list(ibv_device** list) { delete[] list; }

const char* ibv_get_device_name(ibv_device* device) { return device->name; }

__be64 ibv_get_device_guid(ibv_device* device) {
  return htobe64(static_cast<madrigal::verbs::Device*>(device)->guid);
}

// The kernel has given it none.
int ibv_get_device_index(ibv_device* /*device*/) { return -1; }

extern "C" const char* ibv_get_sysfs_path() { return "/sys"; }

extern "C" int ibv_read_sysfs_file(const char* dir, const char* file, char* buf, size_t size) {
  const madrigal::remote::NoCancel no_cancel;
  const madrigal::internal::Descriptor opened(
      open((std::string(dir) + "/" + file).c_str(), O_RDONLY | O_CLOEXEC));
  ssize_t length = opened.valid() ? read(opened.get(), buf, size) : -1;
  if (length > 0 && buf[length - 1] == '\n') --length;
  if (length < 0 || static_cast<size_t>(length) == size) return -1;
  buf[length] = '\0';
  return static_cast<int>(length);
}
