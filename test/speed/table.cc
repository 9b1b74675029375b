#include "madrigal/test/speed/table.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <fmt/format.h>

namespace madrigal::testing_support {
namespace {

double Median(std::vector<double> figures) {
  std::ranges::sort(figures);
  return figures[figures.size() / 2];
}

std::string Shown(double figure, Comparison::Unit unit) {
  if (unit == Comparison::Unit::kBytes)
    return figure < 1e6 ? fmt::format("{:.0f} B", figure) : fmt::format("{:.0f} MB", figure / 1e6);
  if (unit == Comparison::Unit::kByteRate) return fmt::format("{:.2f} GB/s", 1e-9 / figure);
  if (unit == Comparison::Unit::kCount) return fmt::format("{:.2f} million", figure / 1e6);
  if (unit == Comparison::Unit::kRate)
    return figure < 1e-6 ? fmt::format("{:.2f} M/s", 1e-6 / figure)
                         : fmt::format("{:.0f} k/s", 1e-3 / figure);
  for (const auto& [name, size] : {std::pair("s", 1.0), {"ms", 1e-3}, {"µs", 1e-6}}) {
    if (figure >= size) return fmt::format("{:.3g} {}", figure / size, name);
  }
  return fmt::format("{:.3g} ns", figure * 1e9);
}

std::string RatioText(double ratio) {
  if (std::isinf(ratio)) return "∞";
  return ratio >= 0.4 ? fmt::format("{:.3g}×", ratio) : fmt::format("1/{:.3g}", 1 / ratio);
}

}  // namespace

Finished Succeeding(const CommandLine& command) {
  Finished run = RunToEnd(command);
  if (run.status != 0)
    throw std::runtime_error(
        fmt::format("{} ended with {}: {}", command.back(), run.status, run.err));
  return run;
}

Probe WallTimeOf(const CommandLine& command) {
  return [command] { return Succeeding(command).seconds; };
}

Probe FigurePrintedBy(const CommandLine& command) {
  return [command] { return std::stod(Succeeding(command).out); };
}

Probe Known(double figure) {
  return [figure] { return figure; };
}

double MedianOf(const Probe& probe, int runs) {
  std::vector<double> figures(static_cast<size_t>(runs));
  std::ranges::generate(figures, probe);
  return Median(std::move(figures));
}

Table::Table() {
  fmt::print("| Work | Ours | Peer | Its figure | Ratio | Target |\n|---|---|---|---|---|---|\n");
}

void Table::Add(const Comparison& comparison) {
  std::vector<double> peers;
  const double ours = MedianOf(
      [&] {
        peers.push_back(comparison.peer());
        return comparison.ours();
      },
      comparison.runs);
  const double peer = Median(std::move(peers));
  const bool is_missed = peer / ours < comparison.target;
  misses_ += is_missed ? 1 : 0;
  fmt::print("| {} | {} | {} | {} | {} | {}{} |\n", comparison.work, Shown(ours, comparison.unit),
             comparison.peer_name, Shown(peer, comparison.unit), RatioText(peer / ours),
             comparison.target > 0 ? RatioText(comparison.target) : "none",
             is_missed ? ", **missed**" : "");
  std::fflush(stdout);
}

}  // namespace madrigal::testing_support
