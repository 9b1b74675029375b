// Our layouts and their text against libibmad's, on bytes that no simulator would send.

#include <dlfcn.h>

#include <random>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/mad/wire/smp.h"
#include "madrigal/test/support/process.h"
#include "madrigal/tools/cli/stock/field_text.h"

namespace madrigal::testing_support {
namespace {

std::string StockDump(const char* function, ByteView bytes) {
  static void* const library = dlopen(PeerPath("libraries/libibmad.so.5").c_str(), RTLD_NOW);
  const auto dump =
      reinterpret_cast<void (*)(char*, int, const void*, int)>(dlsym(library, function));
  if (dump == nullptr) throw std::runtime_error(std::string("libibmad has no ") + function);
  std::array<uint8_t, 256> padded{};
  std::ranges::copy(bytes, padded.begin());
  std::array<char, 8192> text{};
  dump(text.data(), text.size(), padded.data(), static_cast<int>(bytes.size()));
  return text.data();
}

// Mostly small numbers, since those are the ones with names.
template <typename Attribute>
Attribute RandomAttribute(std::mt19937_64& random) {
  Attribute attribute;
  for (const FieldInfo& field : Attribute::kFields) {
    if (field.width <= 64)
      internal::WriteBits(attribute.bytes, field.bit, field.width,
                          random() % 2 == 0 ? random() % 33 : random());
  }
  return attribute;
}

template <typename Attribute>
void ExpectSameText(const char* function, size_t field_count = Attribute::kFields.size()) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 200; ++round) {
    const auto attribute = RandomAttribute<Attribute>(random);
    const std::string ours =
        cli::FieldLines(std::span(Attribute::kFields).first(field_count), attribute.bytes, true);
    const std::string stock = StockDump(function, attribute.bytes);
    ASSERT_EQ(ours,
              field_count == Attribute::kFields.size() ? stock : stock.substr(0, ours.size()));
  }
}

TEST(Libibmad, PrintsTheSameForRandomAttributes) {
  ExpectSameText<NodeInfo>("mad_dump_nodeinfo");
  ExpectSameText<SwitchInfo>("mad_dump_switchinfo");
  ExpectSameText<MlnxExtPortInfo>("mad_dump_mlnx_ext_port_info");
  // It reads the HDR and NDR fields that follow from the wrong halves of their words.
  ExpectSameText<PortInfoExtended>("mad_dump_portinfo_ext", 6);
}

TEST(Libibmad, PrintsTheSameForRandomPortsFromBeforeXdr) {
  std::mt19937_64 random(1);
  testing::internal::CaptureStderr();  // It warns of each undefined width.
  for (int round = 0; round < 2000 && !HasFailure(); ++round) {
    PortInfo info = RandomAttribute<PortInfo>(random).Set(PortInfo::kLinkSpeedExt2Supported, 0);
    info.Set(PortInfo::kCapabilityMask2, info.Get(PortInfo::kCapabilityMask2) & 0x7FF);
    EXPECT_EQ(cli::PortInfoLines(info.bytes, true, {}), StockDump("mad_dump_portinfo", info.bytes));
  }
  testing::internal::GetCapturedStderr();
}

}  // namespace
}  // namespace madrigal::testing_support
