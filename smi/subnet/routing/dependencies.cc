#include "madrigal/smi/subnet/routing/dependencies.h"

#include <algorithm>

namespace madrigal::internal {
namespace {

using Buffer = Dependencies::Buffer;
using Edge = std::pair<Buffer, Buffer>;
using Successors = absl::flat_hash_map<Buffer, std::vector<Buffer>>;

Successors SuccessorsIn(const std::vector<Edge>& edges) {
  Successors successors;
  for (const auto& [from, to] : edges) successors[from].push_back(to);
  return successors;
}

// Kahn's algorithm: removes the edges that no cycle leads to.
void RemoveUpstream(std::vector<Edge>& edges) {
  Successors successors = SuccessorsIn(edges);
  absl::flat_hash_map<Buffer, uint32_t> waiting;
  for (const auto& [from, to] : edges) ++waiting[to];
  std::vector<Buffer> free;
  for (const auto& [buffer, unused] : successors) {
    if (!waiting.contains(buffer)) free.push_back(buffer);
  }
  while (!free.empty()) {
    const auto removed = successors.extract(free.back());
    free.pop_back();
    if (removed.empty()) continue;
    for (const Buffer next : removed.mapped()) {
      if (--waiting[next] == 0) free.push_back(next);
    }
  }
  std::erase_if(edges, [&](const Edge& edge) { return !successors.contains(edge.first); });
}

// In order, so that one fabric gives one cycle.
std::vector<Edge> CoreEdges(std::vector<Edge> edges) {
  for (int direction = 0; direction < 2; ++direction) {
    RemoveUpstream(edges);
    for (auto& [from, to] : edges) std::swap(from, to);
  }
  std::ranges::sort(edges);
  return edges;
}

std::vector<Buffer> ShortestCycleThrough(Buffer start, const Successors& successors) {
  absl::flat_hash_map<Buffer, Buffer> before;
  std::vector<Buffer> queue{start};
  for (size_t next = 0; !before.contains(start); ++next) {
    for (const Buffer buffer : successors.at(queue[next])) {
      if (before.emplace(buffer, queue[next]).second) queue.push_back(buffer);
    }
  }
  std::vector<Buffer> cycle{before[start]};
  while (cycle.back() != start) cycle.push_back(before[cycle.back()]);
  std::ranges::reverse(cycle);
  return cycle;
}

}  // namespace

absl::flat_hash_set<Buffer> Dependencies::Core() const {
  absl::flat_hash_set<Buffer> core;
  for (const auto& [from, to] : CoreEdges({edges_.begin(), edges_.end()})) core.insert(from);
  return core;
}

std::vector<Buffer> Dependencies::FindCycle() const {
  const std::vector<Edge> edges = CoreEdges({edges_.begin(), edges_.end()});
  if (edges.empty()) return {};
  const Successors successors = SuccessorsIn(edges);
  // Every buffer of the core has a successor there, so any walk ends in a cycle.
  Buffer buffer = edges[0].first;
  for (absl::flat_hash_set<Buffer> seen; seen.insert(buffer).second;)
    buffer = successors.at(buffer)[0];
  return ShortestCycleThrough(buffer, successors);
}

}  // namespace madrigal::internal
