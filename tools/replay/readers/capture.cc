#include "madrigal/tools/replay/readers/capture.h"

#include <pcap/pcap.h>

#include "madrigal/al/base/status.h"
#include "madrigal/al/base/text.h"
#include "madrigal/tools/replay/readers/frames.h"
#include "madrigal/tools/replay/readers/packet_tracker.h"
#include "madrigal/tools/replay/readers/text_log.h"

namespace madrigal::replay {
namespace {

using namespace internal;

constexpr std::string_view kMagics[] = {"\xD4\xC3\xB2\xA1", "\xA1\xB2\xC3\xD4", "\x4D\x3C\xB2\xA1",
                                        "\xA1\xB2\x3C\x4D", "\x0A\x0D\x0D\x0A"};

// libpcap reads from a stream, and the file's first bytes have been taken from its descriptor.
ssize_t ReadForLibpcap(void* cookie, char* buffer, size_t size) {
  InputFile& file = *static_cast<InputFile*>(cookie);
  const absl::StatusOr<std::string_view> bytes = file.Peek(1);
  if (!bytes.ok()) return -1;
  const size_t count = bytes->copy(buffer, size);
  file.Skip(count);
  return static_cast<ssize_t>(count);
}

// The asker is the packet's sender or its receiver, by the R bit. Directed routes have no address.
Transactions::Key KeyOf(const WirePacket& packet) {
  const WirePacket::End& asker = IsResponse(packet.mad.bytes) ? packet.to : packet.from;
  const uint64_t address = IsDirected(packet.mad.bytes)       ? 0
                           : asker.lid == Lid{0} && asker.gid ? Raw(asker.gid->guid)
                                                              : Raw(asker.lid);
  return {address << 8 | Raw(packet.mad.Get(Header::kClass)), packet.mad.Get(Header::kTid)};
}

void TakeFrame(const pcap_pkthdr& header, const DecodedFrame& frame, const Position& position,
               PacketTracker& tracker, Model& model) {
  if (frame.kind == DecodedFrame::Kind::kCutShort)
    return model.NoteDamaged(position, fmt::format("a frame of {} bytes, of which {} were captured",
                                                   header.len, header.caplen));
  const bool is_mad = frame.kind == DecodedFrame::Kind::kMad;
  const std::string text =
      is_mad ? Describe(frame.packet) : fmt::format("{} bytes that are no MAD", header.len);
  Time time = TimeFrom(static_cast<uint32_t>(header.ts.tv_sec),
                       static_cast<uint64_t>(header.ts.tv_usec), 9);
  time.digits = 6;
  LogRecord& record = model.Begin(position, time, {}, LogRecord::Kind::kEvent, {}, text);
  if (is_mad) {
    record.packet = &frame.packet;
    record.tid = frame.packet.mad.Get(Header::kTid);
    tracker.Take(record, {.key = KeyOf(frame.packet), .sent_here = true, .asked_here = true});
  }
  model.End();
}

}  // namespace

// pcapng's magic is also three empty lines of text, so its byte-order mark is checked too.
bool IsCapture(std::string_view start) {
  const auto* magic =
      std::ranges::find_if(kMagics, [&](std::string_view each) { return start.starts_with(each); });
  return magic != std::end(kMagics) &&
         (magic != std::end(kMagics) - 1 || start.substr(0, 12).ends_with("\x4D\x3C\x2B\x1A") ||
          start.substr(0, 12).ends_with("\x1A\x2B\x3C\x4D"));
}

absl::Status ReadCapture(InputFile& file, Model& model) {
  FILE* const stream = fopencookie(&file, "r", {.read = ReadForLibpcap});
  if (stream == nullptr) return SystemError(errno, "cannot read " + Escaped(file.path()));
  std::array<char, PCAP_ERRBUF_SIZE> complaint{};
  const std::unique_ptr<pcap_t, void (*)(pcap_t*)> capture(
      pcap_fopen_offline_with_tstamp_precision(stream, PCAP_TSTAMP_PRECISION_NANO,
                                               complaint.data()),
      pcap_close);
  if (capture == nullptr) {
    std::fclose(stream);
    return Error(Code::kInvalidArgument, "{} is a capture that cannot be read: {}",
                 Escaped(file.path()), complaint.data());
  }
  const int link_type = pcap_datalink(capture.get());
  if (!IsKnownLinkType(link_type)) {
    return Error(Code::kInvalidArgument,
                 "{} is a capture of link type {}, not of InfiniBand, ERF or Ethernet",
                 Escaped(file.path()), link_type);
  }
  model.transactions.set_silence_is_timeout();
  PacketTracker tracker(model);
  for (Position position{.record = 1};; ++position.record) {
    pcap_pkthdr* header = nullptr;
    const uint8_t* bytes = nullptr;
    const int result = pcap_next_ex(capture.get(), &header, &bytes);
    if (result == PCAP_ERROR) {
      model.NoteDamaged(position, pcap_geterr(capture.get()));
      model.AddFinding({Severity::kWarning, "incomplete",
                        fmt::format("The capture cannot be read past frame {}: {}",
                                    position.record - 1, pcap_geterr(capture.get()))});
    }
    if (result != 1) return absl::OkStatus();
    TakeFrame(*header, DecodeFrame(link_type, {bytes, header->caplen}), position, tracker, model);
    RETURN_IF_ERROR(model.CheckSinks());
  }
}

}  // namespace madrigal::replay
