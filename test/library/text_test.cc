// Attributes, MADs and routes as text.

#include "madrigal/mad/wire/text.h"

#include <random>

#include <nlohmann/json.hpp>

#include "madrigal/mad/wire/attributes.h"
#include "madrigal/mad/wire/rmpp.h"
#include "madrigal/test/library/demo.h"

namespace madrigal::testing_support {
namespace {

using nlohmann::json;

TEST(Attributes, AreFoundByNameAndById) {
  EXPECT_EQ(FindAttribute("pkeytable")->name, "P_KeyTable");
  EXPECT_EQ(FindAttribute("ClassPortInfo")->management_class, ManagementClass::kPerformance);
  EXPECT_EQ(FindAttribute(ManagementClass::kSubnetDirected, PortInfo::kId)->name, "PortInfo");
  EXPECT_EQ(FindAttribute("PortInfo", ManagementClass::kPerformance), nullptr);
  const AttributeInfo& path = *FindAttribute("PathRecord");
  // As in the kernel's IB_SA_PATH_REC_DGID.
  EXPECT_EQ(path.component_mask_of(*FindField(path.layout, PathRecord::kDestinationGid.name)), 4U);
  EXPECT_EQ(FindField(path.layout, ""), nullptr);
}

TEST(Attributes, EachIsJsonWithAKeyForEachFieldWhateverItsBytes) {
  std::mt19937 random(1);
  for (const AttributeInfo& attribute : KnownAttributes()) {
    std::vector<uint8_t> bytes(attribute.layout.size);
    std::ranges::generate(bytes, [&] { return static_cast<uint8_t>(random()); });
    const json parsed = json::parse(ToJson(attribute.layout, bytes));
    EXPECT_EQ(parsed.is_array(), attribute.layout.entry_width > 0) << attribute.name;
    EXPECT_FALSE(parsed.empty()) << attribute.name;
    for (const FieldInfo& field : attribute.layout.fields) {
      if (field.format == FieldFormat::kReserved) continue;
      EXPECT_TRUE((parsed.is_array() ? parsed[0] : parsed).contains(field.name)) << field.name;
      EXPECT_EQ(field.nested != nullptr, field.format == FieldFormat::kNested) << field.name;
    }
    EXPECT_EQ(ToText(attribute.layout, {}),
              ToText(attribute.layout, std::vector<uint8_t>(attribute.layout.size)));
  }
}

TEST(Attributes, TextOfAnyBytesIsTheJsonLibrarysString) {
  std::mt19937 random(1);
  constexpr uint8_t kBytes[] = {1,    '"',  '\\', 'a',  0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0,
                                0xBF, 0xC1, 0xC2, 0xE0, 0xE2, 0xED, 0xF0, 0xF4, 0xF5};
  for (int round = 0; round < 2000; ++round) {
    std::string text(random() % 8, ' ');
    for (char& byte : text) byte = static_cast<char>(kBytes[random() % std::size(kBytes)]);
    const std::string theirs =
        json::object({{"text", text}}).dump(-1, ' ', true, json::error_handler_t::replace);
    ASSERT_EQ(ToJson(NodeDescription().Set(NodeDescription::kText, text)), theirs);
  }
}

TEST(Attributes, ShowWhatIsNestedAndHideItsKey) {
  const auto record =
      PortInfoRecord().Set(PortInfoRecord::kPortInfo, PortInfo().Set(PortInfo::kMKey, 0xBEEF));
  EXPECT_TRUE(
      Contains(ToText(record), "PortInfo:\n  Mkey:............................<not displayed>\n"));
  EXPECT_TRUE(json::parse(ToJson(record))["port_info"]["m_key"].is_null());
  EXPECT_EQ(json::parse(ToJson(record, /*show_keys=*/true))["port_info"]["m_key"],
            "0x000000000000beef");
  VlArbitrationTable table;
  table.Put(1, 0x0340);
  EXPECT_TRUE(Contains(ToText(table), "\n1:...............................VL 3, Weight 64\n"));
}

TEST(Attributes, HideTheKeyInATrapsDetails) {
  const auto notice =
      Notice().Set(Notice::kTrap, Trap::kBadMKey).Set(Notice::kViolatingKey, 0xBEEF);
  EXPECT_EQ((ToText(notice) + ToJson(notice)).find("beef"), std::string::npos);
  EXPECT_TRUE(Contains(ToText(notice, /*show_keys=*/true), "beef"));
}

TEST(Attributes, AFieldBeyondTheBytesIsNeitherReadNorSet) {
  std::vector<uint8_t> bytes(17, 0xFF);
  EXPECT_EQ(NumberIn(bytes, PortInfo::kLid), 0U);
  SetNumber(bytes, PortInfo::kLid, 0);
  EXPECT_EQ(bytes.back(), 0xFF);
}

using MadText = Demo;

TEST_F(MadText, NamesADirectedSmpAndHidesItsKey) {
  const SmpClient smp = Must(port.OpenSmpClient({.m_keys = MKeys(0xBEEF)}));
  const Route route = Route::Directed({1, 3});
  Mad request = Must(smp.NewSmp(route, Method::kGet, NodeDescription::kId));
  EXPECT_EQ(MadToText(request.bytes()).find("beef"), std::string::npos);
  EXPECT_TRUE(Contains(MadToText(request.bytes(), /*show_keys=*/true), "beef"));
  const json response =
      json::parse(MadToJson(Must(smp.Request(std::move(request), AddressOf(route))).bytes()));
  EXPECT_EQ(response["operation"], "GetResp(NodeDescription), by directed route 0,1,3");
  EXPECT_EQ(response["directed"]["hop_count"], 2);
  EXPECT_EQ(response["attribute"]["text"], "spine0000");
}

TEST_F(MadText, HasEachRecordOfATableAndTheDataOfAnUnknownAttribute) {
  const SaClient sa = Must(port.OpenSaClient());
  const Mad table =
      Must(sa.Request(Must(sa.NewMad(Method::kGetTable, NodeRecord::kId)), Address{.lid = Lid{1}}));
  const json records = json::parse(MadToJson(table.bytes()))["records"];
  ASSERT_EQ(records.size(), 14U);
  EXPECT_EQ(
      std::ranges::count_if(
          records, [](const json& record) { return record["node_info"]["node_type"] == "Switch"; }),
      6);

  Mad vendor =
      Must(Must(port.OpenService({.management_class = ManagementClass{0x32}, .oui = 0x1405}))
               .NewMad(Method::kSet, AttributeId{0x10}));
  vendor.ResizeData(2);
  vendor.data()[1] = 0xAB;
  EXPECT_TRUE(MadToText(vendor.bytes())
                  .ends_with("OUI:.............................0x001405\n# Data\n00ab\n"));
}

TEST(MadOfAnyBytes, KeepsTheDataOfATableWithNoStrideAndNamesAnAck) {
  Packet packet = Packet()
                      .Set(Header::kClass, ManagementClass::kSubnetAdministration)
                      .Set(Header::kMethod, Method::kGetTableResponse)
                      .Set(Header::kAttribute, NodeRecord::kId);
  EXPECT_EQ(json::parse(MadToJson(packet.bytes))["data"], std::string(400, '0'));
  packet.Set(RmppHeader::kActive, true).Set(RmppHeader::kType, RmppType::kAck);
  EXPECT_TRUE(MadToText(packet.bytes).starts_with("# RMPP ACK\n"));
}

TEST(RouteText, IsReadAsItIsWritten) {
  for (const char* text : {"5", "0", "0,1,3", "49151 0,255", "5 0"})
    EXPECT_EQ(ToString(Must(ParseRoute(text))), text);
  EXPECT_EQ(Must(ParseRoute(" 0, 1, 3\n")).path, (std::vector<PortNumber>{1, 3}));
  EXPECT_EQ(Must(ParseRoute("0x10")).lid, Lid{16});
  EXPECT_EQ(ToString(Route()), "0");
}

TEST(RouteText, ErrorsNameTheCause) {
  EXPECT_ERROR(ParseRoute(""), kInvalidArgument, "neither a LID");
  EXPECT_ERROR(ParseRoute("49152"), kInvalidArgument, "from 1 to 49151");
  EXPECT_ERROR(ParseRoute("1,3"), kInvalidArgument, "starts with 0");
  EXPECT_ERROR(ParseRoute("0,256"), kInvalidArgument, "'256' is not a port number");
  EXPECT_ERROR(ParseRoute("0,,1"), kInvalidArgument, "not a port number");
  EXPECT_OK(ParseRoute(ToString(Route::Directed(std::vector<PortNumber>(63, 1)))));
  EXPECT_ERROR(ParseRoute(ToString(Route::Directed(std::vector<PortNumber>(64, 1)))),
               kInvalidArgument, "at most 63 hops");
}

}  // namespace
}  // namespace madrigal::testing_support
