// A whole message as text or JSON.

#include <fmt/format.h>

#include "madrigal/al/base/text.h"
#include "madrigal/mad/wire/attributes.h"
#include "madrigal/mad/wire/internal/describe.h"
#include "madrigal/mad/wire/internal/keys.h"
#include "madrigal/mad/wire/internal/layout_text.h"
#include "madrigal/mad/wire/internal/rules.h"
#include "madrigal/mad/wire/rmpp.h"
#include "madrigal/mad/wire/sa.h"
#include "madrigal/mad/wire/text.h"

namespace madrigal {

using namespace internal;

namespace {

constexpr auto kDirectedFields = FieldList(
    DirectedHeader::kReturning, DirectedHeader::kStatus, DirectedHeader::kHopPointer,
    DirectedHeader::kHopCount, DirectedHeader::kSourceLid, DirectedHeader::kDestinationLid);

// A message taken apart.
class ShownMad {
 public:
  struct NamedHeader {
    std::string_view key;
    LayoutInfo layout;
  };

  ShownMad(ByteView message, bool show_keys)
      : bytes_(PaddedTo(kMadSize, message)),
        class_(ClassOf(bytes_)),
        size_(std::max(message.size(), DataOffset(class_))) {
    // Data that is shown in hexadecimal may hold keys too.
    if (!show_keys) BlankKeys(bytes_, /*reassembled=*/size_ > kMadSize);
  }

  ByteView bytes() const { return bytes_; }
  ByteView data() const {
    return IsSmpClass(class_) ? SmpData(bytes()) : bytes().first(size_).subspan(DataOffset(class_));
  }

  std::string operation() const {
    if (is_rmpp_control()) {
      const RmppType type = Read(bytes(), RmppHeader::kType);
      return type == RmppType::kAck    ? "RMPP ACK"
             : type == RmppType::kStop ? "RMPP STOP"
                                       : "RMPP ABORT";
    }
    std::string text = DescribeOperation(bytes_);
    if (IsDirected(bytes_)) text += ", by " + DescribeTarget(bytes_, {});
    if (const MadStatus status = MadStatusOf(bytes_); status != MadStatus::kOk)
      text += ", " + DescribeStatus(class_, status);
    return text;
  }

  std::vector<NamedHeader> headers() const {
    std::vector<NamedHeader> all{{"header", {kMadSize, Header::kFields}}};
    if (IsSmpClass(class_)) all.push_back({"smp", {kMadSize, SmpHeader::kFields}});
    if (IsDirected(bytes_)) all.push_back({"directed", {kMadSize, kDirectedFields}});
    if (HasRmpp(class_)) all.push_back({"rmpp", {kMadSize, RmppHeader::kFields}});
    if (is_sa()) all.push_back({"sa", {kMadSize, SaHeader::kFields}});
    if (HasOui(class_)) all.push_back({"vendor", {kMadSize, VendorHeader::kFields}});
    return all;
  }

  // Null unless the data is known to be that attribute, or a table of it.
  const AttributeInfo* attribute() const {
    if (is_rmpp_control() || (is_rmpp() && Read(bytes(), RmppHeader::kSegment) > 1)) return nullptr;
    const AttributeInfo* const known = FindAttribute(class_, Read(bytes(), Header::kAttribute));
    const bool has_no_stride =
        known != nullptr && is_table() && !data().empty() && stride() < known->layout.size;
    return has_no_stride ? nullptr : known;
  }

  bool is_table() const { return is_sa() && MethodOf(bytes_) == Method::kGetTableResponse; }

  // Those that the message holds whole.
  std::vector<ByteView> RecordsOf(size_t record_size) const {
    std::vector<ByteView> records;
    for (size_t start = 0; start + record_size <= data().size(); start += stride())
      records.push_back(data().subspan(start, record_size));
    return records;
  }

 private:
  bool is_sa() const { return class_ == ManagementClass::kSubnetAdministration; }
  bool is_rmpp() const { return HasRmpp(class_) && Read(bytes(), RmppHeader::kActive); }
  bool is_rmpp_control() const {
    return is_rmpp() && Read(bytes(), RmppHeader::kType) > RmppType::kData;
  }
  size_t stride() const { return Read(bytes(), SaHeader::kAttributeOffset) * size_t{8}; }

  std::vector<uint8_t> bytes_;
  ManagementClass class_;
  size_t size_;
};

std::string HexLines(ByteView data) {
  constexpr size_t kBytesPerLine = 32;
  std::string lines;
  for (size_t start = 0; start < data.size(); start += kBytesPerLine)
    lines += HexDigits(data.subspan(start, std::min(kBytesPerLine, data.size() - start))) + "\n";
  return lines;
}

}  // namespace

std::string MadToText(ByteView message, bool show_keys) {
  const ShownMad mad(message, show_keys);
  std::string text = fmt::format("# {}\n", mad.operation());
  for (const auto& [key, layout] : mad.headers()) text += ToText(layout, mad.bytes(), show_keys);
  const AttributeInfo* const attribute = mad.attribute();
  if (attribute == nullptr) return text + "# Data\n" + HexLines(mad.data());
  const LayoutInfo& layout = attribute->layout;
  for (const ByteView record :
       mad.is_table() ? mad.RecordsOf(layout.size) : std::vector{mad.data()})
    text += fmt::format("# {}\n{}", attribute->name, ToText(layout, record, show_keys));
  return text;
}

std::string MadToJson(ByteView message, bool show_keys) {
  const ShownMad mad(message, show_keys);
  std::string json = R"({"operation":)" + JsonString(mad.operation());
  for (const auto& [key, layout] : mad.headers())
    json += fmt::format(R"(,"{}":{})", key, ToJson(layout, mad.bytes(), show_keys));
  const AttributeInfo* const attribute = mad.attribute();
  if (attribute == nullptr) return json + fmt::format(R"(,"data":"{}"}})", HexDigits(mad.data()));
  const LayoutInfo& layout = attribute->layout;
  if (!mad.is_table())
    return json + fmt::format(R"(,"attribute":{}}})", ToJson(layout, mad.data(), show_keys));
  std::vector<std::string> records;
  for (const ByteView record : mad.RecordsOf(layout.size))
    records.push_back(ToJson(layout, record, show_keys));
  return json + fmt::format(R"(,"records":[{}]}})", Join(records, ","));
}

}  // namespace madrigal
