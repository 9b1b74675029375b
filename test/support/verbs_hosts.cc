#include "madrigal/test/support/verbs_hosts.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <filesystem>

#include <fmt/format.h>

#include "madrigal/al/base/descriptor.h"

namespace madrigal::testing_support {
namespace {

namespace fs = std::filesystem;

class Copies {
 public:
  Copies() {
    if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot make " + folder);
    fs::permissions(folder, fs::perms{01777});
    OutputOf({"sh", "-ec", R"(cp -rL "$1/madrigal" "$1/madrigald" "$1/dropin" "$0"
        cd "$2"
        cp -a --parents libraries etc/openmpi usr/lib usr/sbin usr/share/openmpi usr/share/doc/rdma-core \
          usr/bin/ib* usr/bin/orte* usr/bin/qperf usr/bin/ucx_* usr/bin/fi_* usr/bin/mckey \
          usr/bin/rdma_* usr/bin/rping usr/bin/rstream usr/bin/ucmatose usr/bin/udaddy "$0"
        ln -s "$0"/usr/lib/libpsm1/* "$0/libraries/libpsm_infinipath.so.1" # As installing would.
        cd "$0/usr/share/doc/rdma-core/tests"
        gunzip *.gz
        rm test_mlx5_* test_efa* test_cuda_* # They test those vendors' drivers.
        chmod -R a+rX "$0")",
              folder, DataPath("tools"), PeerPath("")});
  }
  Copies(const Copies&) = delete;
  ~Copies() {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  std::string folder = "/tmp/madrigal-test.XXXXXX";
};

const std::string& Folder() {
  static const Copies copies;
  return copies.folder;
}

std::string NewSocket() {
  static int count = 0;
  return fmt::format("{}/socket.{}", Folder(), ++count);
}

uint16_t FreeTcpPort() {
  const internal::Descriptor probe(socket(AF_INET, SOCK_STREAM, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof(address);
  auto* const general = reinterpret_cast<sockaddr*>(&address);
  if (bind(probe.get(), general, size) != 0 || getsockname(probe.get(), general, &size) != 0)
    throw std::runtime_error("no TCP port is free");
  return ntohs(address.sin_port);
}

}  // namespace

VerbsHosts::VerbsHosts(const std::string& daemon_arguments)
    : daemon_(daemon_arguments, Unprivileged({}), NewSocket(), "madrigald") {}

std::string VerbsHosts::PathOf(const std::string& name) { return Folder() + "/" + name; }

std::string VerbsHosts::Share(const std::string& name) {
  std::string copy = PathOf(fs::path(name).filename());
  fs::copy_file(DataPath(name), copy, fs::copy_options::skip_existing);
  return copy;
}

CommandLine VerbsHosts::Unprivileged(const CommandLine& command) {
  const CommandLine as_nobody =
      SplitWords("setpriv --reuid=65534 --regid=65534 --clear-groups --pdeathsig keep");
  // Each of these says where a peer has been unpacked. Ranks on one machine would choose shared
  // memory.
  const CommandLine environment = SplitWords(fmt::format(
      "env -C {0} HOME={0} TMPDIR={0} PATH={0}:{0}/usr/bin:{0}/usr/sbin:/usr/bin:/bin "
      "LD_LIBRARY_PATH={0}/libraries OSM_CACHE_DIR={0} OSM_TMP_DIR={0} "
      "PYTHONPATH={0}/usr/lib/python3/dist-packages:{0}/usr/share/doc/rdma-core "
      "OPAL_PREFIX={0}/usr OPAL_LIBDIR={0}/libraries/openmpi/lib OPAL_SYSCONFDIR={0}/etc/openmpi "
      "PMIX_INSTALL_PREFIX={0}/libraries/pmix2 UCX_MODULE_DIR={0}/libraries/ucx "
      "UCX_TLS=rc_verbs,ud_verbs,self",
      Folder()));
  return (geteuid() == 0 ? as_nobody : CommandLine()) + environment + command;
}

std::string VerbsHosts::AddressOf(int host) const {
  return SplitWords(OutputOf(daemon_.Ours(fmt::format("ctl address node{:05}", host)))).at(0);
}

CommandLine VerbsHosts::On(int host, const std::string& words) const {
  return Unprivileged(SplitWords(fmt::format("madrigal exec --fabric {} --from node{:05} -- {}",
                                             daemon_.fabric(), host, words)));
}

std::unique_ptr<Process> VerbsHosts::StartOpenSm() const {
  auto opensm = std::make_unique<Process>(On(3, "opensm -F /dev/null -f stdout -d2"));
  if (!WaitFor([&] { return CountOf(opensm->OutputSoFar(), "SUBNET UP") > 0; }))
    throw std::runtime_error("OpenSM does not bring the subnet up: " + opensm->OutputSoFar());
  return opensm;
}

std::unique_ptr<Process> VerbsHosts::Serve(int host, std::string& words,
                                           const std::string& port_option) const {
  const uint16_t port = FreeTcpPort();
  words += fmt::format(" {} {}", port_option, port);
  auto server = std::make_unique<Process>(On(host, words));
  // A listener has no remote address.
  const auto listens = [&] {
    return CountOf(ReadWholeFile("/proc/net/tcp") + ReadWholeFile("/proc/net/tcp6"),
                   fmt::format(":{:04X} 00000000", port)) > 0;
  };
  if (!WaitFor(listens))
    throw std::runtime_error(words + " does not listen: " + server->ErrorsSoFar());
  return server;
}

std::string VerbsHosts::RunPair(std::string words) const {
  const std::unique_ptr<Process> server = Serve(1, words);
  const std::string clients = OutputOf(On(6, words + " " + AddressOf(1)));
  const Finished served = server->Wait();
  if (served.status != 0)
    throw std::runtime_error(words + " failed as a server: " + served.out + served.err);
  return clients + served.out;
}

}  // namespace madrigal::testing_support
