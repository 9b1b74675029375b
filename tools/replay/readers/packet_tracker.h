// Makes transactions of MADs, for captures and for our own traces.
#pragma once

#include "madrigal/mad/rmpp/internal/receiver.h"
#include "madrigal/mad/rmpp/options.h"
#include "madrigal/tools/replay/model/model.h"
#include "madrigal/tools/replay/readers/cm_tracker.h"

namespace madrigal::replay {

// "LID 5", or a GID.
std::string ToString(const WirePacket::End& end);
Place PlaceOf(const WirePacket::End& end);
// "Get(NodeInfo) to LID 5, TID 0x12".
std::string Describe(const WirePacket& packet);

class PacketTracker {
 public:
  struct Context {
    Transactions::Key key;
    bool sent_here;                        // True for every packet of a capture.
    bool asked_here;                       // False if the log's program is the responder.
    std::optional<bool> expects_response;  // If empty, the method decides.
  };

  explicit PacketTracker(Model& model) : model_(model) {}

  // `record.packet` must be set.
  void Take(const LogRecord& record, const Context& context);
  CmTracker& cm() { return cm_; }
  void Finish() { cm_.Finish(); }

 private:
  struct Transfer {
    internal::RmppReceiver receiver{RmppOptions().message_bytes_max};
    uint64_t segments = 0;
  };

  void TakeRequest(const LogRecord& record, const Context& context);
  void TakeResponse(const LogRecord& record, const Context& context, uint64_t size);
  void TakeSegment(const LogRecord& record, const Context& context);
  void NoteRefusal(const LogRecord& record, RmppStatus status);
  void NoteMeaning(const LogRecord& record, const Context& context);

  Model& model_;
  CmTracker cm_{model_};
  std::map<std::pair<Transactions::Key, bool /*is a response*/>, Transfer> transfers_;
  uint64_t segments_held_ = 0;
  uint64_t messages_ = 0;
  uint64_t message_bytes_ = 0;
  uint64_t message_segments_ = 0;
};

}  // namespace madrigal::replay
