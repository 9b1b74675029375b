// madrigald's log, and what 'madrigal events' prints as text or as JSON:
//
//   2026-12-30T06:13:52.115Z link_down leaf0001 port 2 to node00003 mlx5_0 went down

#include "madrigal/al/base/scanner.h"
#include "madrigal/tools/replay/programs/formats.h"
#include "madrigal/tools/replay/text/json_line.h"
#include "madrigal/tools/replay/text/messages.h"
#include "madrigal/tools/replay/text/stamp.h"

namespace madrigal::replay {
namespace {

using namespace internal;
using enum Meaning;

constexpr std::string_view kAsItSays = "{detail}";

constexpr LogMessage kMadrigaldMessages[] = {
    {"link_down {name} to {far} flapped {count} times", kLinkDown},
    {"link_down {name} to {far} went down", kLinkDown},
    {"link_down {name} went down", kLinkDown},
    {"link_down {detail}", kError, kAsItSays},
    {"link_flapped {name} to {far} flapped {count} times", kLinkFlapped},
    {"link_flapped {name} to {far} flapped once", kLinkFlapped},
    {"link_flapped {detail}", kWarning, kAsItSays},
    {"link_up {name} to {far} came ", kLinkUp},
    {"link_slower {name} to {far} came back at {detail}", kLinkAltered,
     "The link of {peers} came back at {detail}"},
    {"link_slower {name} to {far} flapped * at {detail}", kLinkAltered,
     "The link of {peers} flapped, and came back slower, at {detail}"},
    {"link_slower {detail}", kWarning, kAsItSays},
    {"link_moved {name} now leads to {detail}", kLinkAltered, "{peers} now leads to {detail}"},
    {"link_faster {name} to {far} flapped {count} times", kLinkFlapped},
    {"link_faster {name} to {far} came ", kLinkUp},
    {"link_up ", kHarmless},
    {"link_faster ", kHarmless},
    {"link_change_reported ", kHarmless},
    {"error_burst {name} to {far} ", kLinkTrouble, "The link of {peers} had a burst of errors"},
    {"error_burst {detail}", kWarning, kAsItSays},
    {"node_gone {name} is gone", kNodeLeft},
    {"node_gone {detail}", kError, kAsItSays},
    {"node_silent {name} has stopped answering", kNodeSilent},
    {"node_silent {detail}", kError, kAsItSays},
    {"node_back {name} is back", kNodeJoined},
    {"node_back {name} answers again", kNodeJoined},
    {"node_back ", kHarmless},
    {"node_new {name} is new", kNodeJoined},
    {"node_new ", kHarmless},
    {"manager_moved the subnet manager moved from {far} to {name}, after ", kManagerMoved},
    {"manager_moved the subnet manager moved from {far} to {name}", kManagerMoved},
    {"manager_lost {detail}", kError, kAsItSays},
    {"manager_conflict {detail}", kError, kAsItSays},
    {"manager_found ", kHarmless},
    {"key_violation {detail}", kWarning, kAsItSays},
    {"other_trap ", kHarmless},
    {"monitor_blind {detail}", kWarning, kAsItSays},
    {"monitor_sees ", kHarmless},
    {"port_down {device} port {own_port}", kLinkDown},
    {"port_init {device} port {own_port}", kLinkUp},
    {"port_* port {own_port}", kHarmless},
    {"ca_removed {device}", kError, "The adapter {device} was removed"},
    {"ca_added ", kHarmless},
    {"sm_changed ", kHarmless},
    {"lid_changed ", kHarmless},
    {"client_reregister ", kHarmless},
    {"initial_state_done", kHarmless},
    {"trap {count}", kHarmless},
    {"trap the multicast group ", kHarmless},
    {"monitor: still blind: {detail}", kWarning, "the monitor is blind: {detail}"},
    {"monitor: no traps for now", kHarmless},
    {"more events are left out", kWarning},
    {"keeping the old configuration: ", kWarning},
    {"the trace has stopped: ", kWarning},
    {"pid * (uid *) is ", kWarning},
    {"serving * on ", kHarmless},
};

const MessageTable& MadrigaldMessages() {
  static const MessageTable kTable(kMadrigaldMessages);
  return kTable;
}

bool HasMadrigaldsStamp(const Line& line) {
  const std::optional<Time>& time = line.envelope.time;
  return line.envelope.ends_in_stamp && time && time->clock == Clock::kZoned && time->digits == 3 &&
         time->zone_minutes == 0;
}

bool IsEventInJson(std::string_view text) {
  return text.starts_with("{\"") && Has(text, R"("event":")") && Has(text, R"("time":")");
}

// The event as its text form has it, but for details that nothing here uses.
std::optional<Line> EventAsText(const Line& line, std::string& text) {
  std::map<std::string, std::string> members = MembersOfJson(line.text);
  text = members["event"] + " " + members["text"] + members["adapter"] + members["trap"];
  if (members.contains("port")) text += " port " + members["port"];
  Line event{text, line.position, line.envelope};
  std::string_view stamp = members["time"];
  event.envelope.time = TakeStamp(stamp);
  event.envelope.ends_in_stamp = true;
  return HasMadrigaldsStamp(event) ? std::optional(event) : std::nullopt;
}

bool RecognisesMadrigald(const Line& whole) {
  std::string text;
  const std::optional<Line> event =
      IsEventInJson(whole.text) ? EventAsText(whole, text) : std::nullopt;
  const Line& line = event ? *event : whole;
  return HasMadrigaldsStamp(line) && MadrigaldMessages().Knows(line.text);
}

class MadrigaldReader : public TextReader {
 public:
  explicit MadrigaldReader(Model& model) : model_(model) {}

  bool Take(const Line& whole) override {
    const std::optional<Line> event =
        IsEventInJson(whole.text) ? EventAsText(whole, text_) : std::nullopt;
    const Line& line = event ? *event : whole;
    Holes holes;
    const LogMessage* const message =
        HasMadrigaldsStamp(line) ? MadrigaldMessages().Find(line.text, holes) : nullptr;
    if (message == nullptr) return false;
    const LogRecord& record = BeginRecord(model_, line, {}, line.text);
    // A port's state comes right after the port is added, and is then no change.
    const bool follows_addition =
        std::exchange(has_added_port_, line.text.starts_with("port_added "));
    if (!follows_addition || !line.text.starts_with("port_"))
      teller_.Tell(*message, holes, record, ReporterOf({}, line));
    model_.End();
    return true;
  }

  // The daemon's other messages have no mark of their own.
  bool Follow(const Line& line, bool /*is_indented*/) override {
    if (!HasMadrigaldsStamp(line)) return false;
    const LogRecord& record = BeginRecord(model_, line, {}, line.text);
    if (line.text.starts_with("cannot "))
      teller_.TellProblem(record, Severity::kWarning, line.text);
    model_.End();
    return true;
  }

 private:
  Model& model_;
  Teller teller_{model_};
  std::string text_;
  bool has_added_port_ = false;
};

}  // namespace

TextFormat MadrigaldFormat() {
  return {.format = {"madrigald", "madrigald log or events",
                     "links and nodes that went down, takeovers, error bursts and errors"},
          .recognises = RecognisesMadrigald,
          .make_reader = MakeReader<MadrigaldReader>};
}

}  // namespace madrigal::replay
