#include <fmt/format.h>

#include "madrigal/tools/replay/output/markup.h"

namespace madrigal::replay {
namespace {

constexpr double kLeft = 190;
constexpr double kWidth = 990;
constexpr double kLaneHeight = 22;
constexpr double kMarkWidthMin = 3;
constexpr size_t kLanesMax = 14;
constexpr size_t kLabelBytesMax = 28;
constexpr int kGridLines = 6;
constexpr int kZoomMin = 4;

class Timeline {
 public:
  Timeline(const Moment& first, const Moment& last)
      : first_(first), span_(std::max(last.tick - first.tick, Duration(1))) {}

  void Add(std::string_view lane, std::string_view tone, const Moment& from, const Moment& to,
           std::string_view link, std::string_view hint) {
    if (to.tick < first_.tick || from.tick > first_.tick + span_) return;
    const double x = XOf(from.tick);
    marks_ += fmt::format(
        R"(<a href="#{}"><rect class="{}" x="{:.1f}" y="{}" width="{:.1f}" height="14" rx="1.5"><title>{}</title></rect></a>)",
        link, tone, x, TopOf(lane) + 4, std::max(XOf(to.tick) - x, kMarkWidthMin), Html(hint));
  }

  std::string Svg() const {
    const double bottom = kLaneHeight * static_cast<double>(lanes_.size());
    std::string svg = fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="Timeline">)",
                                  kLeft + kWidth + 10, bottom + 20);
    for (int line = 0; line <= kGridLines; ++line) {
      Moment moment = first_;
      if (moment.time) moment.time->since_epoch += span_ / kGridLines * line;
      svg += fmt::format(
          R"(<line x1="{0}" x2="{0}" y2="{1}"/><text x="{0}" y="{2}" text-anchor="{3}">{4}</text>)",
          kLeft + kWidth * line / kGridLines, bottom, bottom + 15,
          line == kGridLines ? "end" : "middle", TimeOf(moment));
    }
    for (size_t lane = 0; lane < lanes_.size(); ++lane)
      svg += fmt::format(R"(<text y="{}">{}</text>)", kLaneHeight * static_cast<double>(lane) + 15,
                         Html(lanes_[lane].substr(0, kLabelBytesMax)));
    return svg + marks_ + "</svg>";
  }

 private:
  double XOf(Duration tick) const {
    return kLeft + kWidth * std::clamp(static_cast<double>((tick - first_.tick).count()) /
                                           static_cast<double>(span_.count()),
                                       0.0, 1.0);
  }

  double TopOf(std::string_view lane) {
    if (lanes_.size() >= kLanesMax && std::ranges::find(lanes_, lane) == lanes_.end())
      lane = "other";
    const auto index = std::ranges::find(lanes_, lane) - lanes_.begin();
    if (index == std::ssize(lanes_)) lanes_.emplace_back(lane);
    return kLaneHeight * static_cast<double>(index);
  }

  const Moment first_;
  const Duration span_;
  std::vector<std::string> lanes_;
  std::string marks_;
};

std::string Draw(const Model& model, const std::vector<LoggedTransaction>& transactions,
                 const Moment& first, const Moment& last) {
  Timeline timeline(first, last);
  for (const LoggedTransaction& transaction : transactions) {
    timeline.Add(fmt::format("requests {}", ToString(transaction.outcome)), ToneOf(transaction),
                 transaction.began, transaction.ended, fmt::format("t{}", transaction.number),
                 Describe(transaction));
  }
  size_t number = 0;
  for (const Event& event : model.events.kept())
    timeline.Add(event.name, ToneOf(event), event.evidence.moment, event.evidence.moment,
                 fmt::format("e{}", ++number), event.evidence.text);
  return timeline.Svg();
}

// A finding's span covers all its evidence and the ends of its transactions.
std::pair<Moment, Moment> ExtentOf(const LogFinding& finding,
                                   const std::vector<LoggedTransaction>& transactions) {
  std::vector<Moment> moments;
  for (const Evidence& evidence : finding.evidence) {
    moments.push_back(evidence.moment);
    const auto shown =
        std::ranges::find(transactions, evidence.transaction, &LoggedTransaction::number);
    if (shown != transactions.end()) moments.push_back(shown->ended);
  }
  const auto [first, last] = std::ranges::minmax(moments, {}, &Moment::tick);
  return {first, last};
}

}  // namespace

std::string DrawTimeline(const Model& model, const std::vector<LoggedTransaction>& transactions) {
  std::string html = Draw(model, transactions, model.first(), model.last());
  if (model.findings().empty() || model.findings()[0].evidence.empty()) return html;
  const auto [first, last] = ExtentOf(model.findings()[0], transactions);
  const Duration extent = last.tick - first.tick;
  const bool is_too_small_to_see =
      extent > Duration::zero() && extent < (model.last().tick - model.first().tick) / kZoomMin;
  if (!first.time || !is_too_small_to_see) return html;
  return html + R"(<p class="faint">Around the first finding</p>)" +
         Draw(model, transactions, first, last);
}

}  // namespace madrigal::replay
