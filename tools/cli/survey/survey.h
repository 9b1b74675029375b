// What the commands that look at a whole fabric share.
#pragma once

#include "madrigal/al/base/status.h"
#include "madrigal/tools/cli/stock/explain.h"

namespace madrigal::cli {

// `own`, -o, and the stock tools' common options but for those that address one node.
std::vector<Option> WithSurveyOptions(std::vector<Option> own);

// Fails if one of these options of the stock tool was given, saying what to use instead.
struct Refusal {
  Option option;
  std::string_view instead;
};
inline constexpr std::string_view kUseDiff =
    "save the topology, and compare it with 'madrigal diff'";
std::vector<Option> WithRefused(std::vector<Option> own, std::span<const Refusal> refusals);
absl::Status Refuse(const Arguments& arguments, std::span<const Refusal> refusals);

class Survey {
 public:
  static absl::StatusOr<Survey> Open(const Invocation& invocation);

  const StockSession& session() const { return session_; }

  // For the library's calls on the whole subnet.
  SurveyOptions options() const;
  // Adds the cause to a timeout of such a call.
  template <typename Result>
  absl::StatusOr<Result> Explain(absl::StatusOr<Result> result) const {
    if (result.ok()) return result;
    return Explained(result.status(), session_, Route::Directed({}));
  }

  // The map has the nodes' own descriptions. A failure is explained.
  absl::StatusOr<Surveyed<DiscoveryResult>> Discover(const DiscoveryArea& area = {}) const;

  struct Part {
    SubnetMap map;
    std::optional<NodeIndex> center;
    std::optional<std::vector<NodeIndex>> hosts;  // Those of the operand, in order.

    bool IsAmongHosts(NodeIndex node) const {
      return !hosts || std::ranges::binary_search(*hosts, node);
    }
  };
  // The nodes within `hops` of the one that -D, -G or -S names, or without those all of them.
  absl::StatusOr<Part> DiscoverPart(uint32_t hops) const;

 private:
  Survey(const Invocation& invocation, StockSession session, Qp qp0, size_t window)
      : invocation_(&invocation),
        session_(std::move(session)),
        qp0_(std::move(qp0)),
        window_(window) {}

  const Invocation* invocation_;
  StockSession session_;
  Qp qp0_;  // Held, so that the calls of one command share one channel.
  size_t window_;
};

// The operands as one list of hosts. It is empty if there are none.
absl::StatusOr<std::string> HostsOperand(const Invocation& invocation);

void WarnIfLocalPortIsDown(const Invocation& invocation, const SubnetMap& map);
// Names the first few, and counts the rest.
void WarnOfGaps(const Invocation& invocation, const SubnetMap& map);

// The saved topology that --fabric names, if it names one.
std::optional<std::string> FileOfFabric(const Invocation& invocation);
// A map with the nodes' own descriptions, and the names of --node-name-map.
struct NamedMap {
  SubnetMap WithNamesInPlace() && {
    ApplyNames(names, map);
    return std::move(map);
  }

  SubnetMap map;
  NameMap names;
};
absl::StatusOr<NamedMap> LoadNamedMap(const Invocation& invocation, const std::string& path);
// For a command that has read such a file and sends nothing. Returns the names.
absl::StatusOr<NameMap> BeginWithoutFabric(const Invocation& invocation);
// That file as it is, with nothing that an embedded fabric would make up, or else a discovery.
absl::StatusOr<NamedMap> MapOfFabric(const Invocation& invocation);
// Names the first few, and counts the rest.
void WarnOfEach(const Invocation& invocation, std::span<const std::string> sentences,
                std::string_view for_the_rest);

// The file that the operand names, or nothing for standard output. It is none of the inputs, nor
// the trace.
absl::StatusOr<std::optional<std::string>> OutputOperand(Invocation& invocation);
// To the file, whole or not at all, or without one to standard output.
absl::Status WriteResult(const std::optional<std::string>& path, std::string_view bytes);

}  // namespace madrigal::cli
