#include "madrigal/test/umad/contract.h"

#include <poll.h>

#include <cstring>

#include <gtest/gtest.h>

namespace madrigal::testing_support {
namespace {

constexpr uint8_t kGet = 0x01;
constexpr uint8_t kSet = 0x02;
constexpr uint8_t kSend = 0x03;
constexpr uint8_t kGetResponse = 0x81;
constexpr int kTimeoutMs = 20'000;

umad_reg_attr Vendor(uint64_t methods, uint8_t rmpp_version = 1) {
  return {.mgmt_class = 0x30,
          .mgmt_class_version = 1,
          .method_mask = {methods, 0},
          .oui = 0x001405,
          .rmpp_version = rmpp_version};
}

class End {
 public:
  End(int end, umad_reg_attr attributes) : port(OpenEnd(end)) {
    EXPECT_EQ(umad_register2(port, &attributes, &agent), 0);
  }
  End(const End&) = delete;
  End& operator=(const End&) = delete;
  ~End() { umad_close_port(port); }

  int Send(Buffer buffer, int timeout_ms = 0, int retries = 0) const {
    return umad_send(port, static_cast<int>(agent), buffer.umad(), buffer.size, timeout_ms,
                     retries);
  }
  Buffer Receive(size_t room = 256) const {
    Buffer buffer(room);
    EXPECT_EQ(umad_recv(port, buffer.umad(), &buffer.size, kTimeoutMs), static_cast<int>(agent));
    return buffer;
  }

  const int port;
  uint32_t agent = 0;
};

class UmadContract : public testing::Test {
 protected:
  static Buffer AnswerTo(Buffer& request, size_t size = 256) {
    return Buffer::To(0, kGetResponse, request.tid(), size);
  }
  // Shows that nothing else is on its way to the asker.
  void ExpectNextToBeAFreshAnswer() const {
    ASSERT_EQ(asker.Send(Buffer::To(1, kGet, 0xF00D), kTimeoutMs), 0);
    Buffer request = answerer.Receive();
    ASSERT_EQ(answerer.Send(AnswerTo(request)), 0);
    EXPECT_EQ(asker.Receive().tid() & 0xFFFF'FFFF, 0xF00DU);
  }

  End asker{0, Vendor(0)};
  End answerer{1, Vendor(1 << kGet | 1 << kSend)};
};

TEST_F(UmadContract, TheUpperHalfOfATidIsStampedAndNotRestored) {
  ASSERT_EQ(asker.Send(Buffer::To(1, kGet, 0xABCD'EF01'1234'5678), kTimeoutMs), 0);
  Buffer request = answerer.Receive();
  EXPECT_EQ(request.tid() & 0xFFFF'FFFF, 0x1234'5678U);
  EXPECT_NE(request.tid() >> 32, 0xABCD'EF01U);
  EXPECT_EQ(be32toh(umad_get_mad_addr(request.umad())->qpn), 1U);
  EXPECT_EQ(umad_get_mad_addr(request.umad())->qkey, 0U);
  ASSERT_EQ(answerer.Send(AnswerTo(request)), 0);
  Buffer response = asker.Receive();
  EXPECT_EQ(response.tid(), request.tid());
  EXPECT_EQ(response.size, 256);
  EXPECT_EQ(umad_status(response.umad()), 0);
}

TEST_F(UmadContract, ATimeoutReturnsTheHeaderAfterEveryTry) {
  ASSERT_EQ(asker.Send(Buffer::To(1, kGet, 5), 30, 2), 0);
  Buffer report = asker.Receive();
  EXPECT_EQ(umad_status(report.umad()), ETIMEDOUT);
  EXPECT_EQ(report.size, 24);
  EXPECT_EQ(report.method(), kGet);
  for (int copy = 0; copy < 3; ++copy) EXPECT_EQ(answerer.Receive().tid(), report.tid());
  ExpectNextToBeAFreshAnswer();
}

TEST_F(UmadContract, AResponseThatNobodyWaitsForVanishes) {
  ASSERT_EQ(asker.Send(Buffer::To(1, kGet, 1)), 0);
  Buffer unawaited = answerer.Receive();
  ASSERT_EQ(answerer.Send(AnswerTo(unawaited)), 0);
  ExpectNextToBeAFreshAnswer();
}

TEST_F(UmadContract, AResponseWithATimeoutGoesOutAndThenComesBack) {
  ASSERT_EQ(asker.Send(Buffer::To(1, kGet, 1), kTimeoutMs), 0);
  Buffer request = answerer.Receive();
  ASSERT_EQ(answerer.Send(AnswerTo(request), 30), 0);
  EXPECT_EQ(umad_status(asker.Receive().umad()), 0);
  Buffer report = answerer.Receive();
  EXPECT_EQ(umad_status(report.umad()), ETIMEDOUT);
  EXPECT_EQ(report.method(), kGetResponse);
}

TEST_F(UmadContract, AnUnclaimedSetIsAnsweredWithAnError) {
  ASSERT_EQ(asker.Send(Buffer::To(1, kSet, 1), kTimeoutMs), 0);
  Buffer response = asker.Receive();
  EXPECT_EQ(response.method(), kGetResponse);
  EXPECT_EQ(response.mad()[5], 0x0C);
}

TEST_F(UmadContract, ABadSendIsRefused) {
  ASSERT_EQ(asker.Send(Buffer::To(1, kGet, 1), kTimeoutMs), 0);
  Buffer too_short = Buffer::To(1, kGet, 2);
  too_short.size = 35;
  for (const Buffer& bad : {Buffer::To(1, kGet, 1), too_short, Buffer::To(1, kGet, 3, 257)}) {
    Buffer plain = bad;
    plain.mad()[26] = 0;
    EXPECT_EQ(asker.Send(plain, kTimeoutMs), -EIO) << bad.size;
    EXPECT_EQ(errno, EINVAL);
  }
  EXPECT_EQ(umad_send(asker.port, 9, too_short.umad(), 256, 0, 0), -EIO);
}

TEST_F(UmadContract, AShortSendIsPadded) {
  Buffer message = Buffer::To(1, kSend, 1);
  message.size = 41;
  ASSERT_EQ(asker.Send(message), 0);
  Buffer received = answerer.Receive();
  EXPECT_EQ(received.size, 256);
  EXPECT_EQ(received.mad()[40], message.mad()[40]);
  EXPECT_EQ(received.mad()[41], 0);
}

TEST_F(UmadContract, ALongMessageStaysQueuedUntilThereIsRoom) {
  Buffer message = Buffer::To(1, kSend, 1, 100'000);
  ASSERT_EQ(asker.Send(message), 0);
  Buffer small;
  small.size = 100;
  EXPECT_EQ(umad_recv(answerer.port, small.umad(), &small.size, kTimeoutMs), -EINVAL);
  small.size = 256;
  EXPECT_EQ(umad_recv(answerer.port, small.umad(), &small.size, 0), -ENOSPC);
  EXPECT_EQ(errno, ENOSPC);
  EXPECT_EQ(small.size, 100'000);
  EXPECT_EQ(small.mad()[255], message.mad()[255]);
  pollfd watched{umad_get_fd(answerer.port), POLLIN, 0};
  EXPECT_EQ(poll(&watched, 1, 0), 1);

  Buffer whole = answerer.Receive(200'000);
  EXPECT_EQ(whole.size, 100'000);
  EXPECT_EQ(std::memcmp(whole.mad() + Buffer::kDataOffset, message.mad() + Buffer::kDataOffset,
                        100'000 - Buffer::kDataOffset),
            0);
  small.size = 256;
  EXPECT_EQ(umad_recv(answerer.port, small.umad(), &small.size, 0), -EAGAIN);
  small.size = 256;
  EXPECT_EQ(umad_recv(answerer.port, small.umad(), &small.size, 1), -ETIMEDOUT);
}

TEST_F(UmadContract, ALongRequestGetsALongResponse) {
  ASSERT_EQ(asker.Send(Buffer::To(1, kGet, 1, 5000), kTimeoutMs), 0);
  Buffer request = answerer.Receive(5000);
  ASSERT_EQ(answerer.Send(AnswerTo(request, 7001)), 0);
  EXPECT_EQ(asker.Receive(8000).size, 7001);
}

TEST_F(UmadContract, AnAgentWithoutRmppGetsTheSegments) {
  const End raw(0, Vendor(0, 0));
  ASSERT_EQ(raw.Send(Buffer::To(1, kGet, 1), kTimeoutMs), 0);
  Buffer request = answerer.Receive();
  ASSERT_EQ(answerer.Send(AnswerTo(request, 400), 0, 3), 0);
  Buffer ack = raw.Receive();
  EXPECT_EQ(ack.mad()[26] & 7, 3) << "active and first";
  ack.method() = kGet;
  ack.mad()[25] = 2;
  ack.mad()[26] = 1;
  std::memcpy(ack.mad() + 32, "\0\0\0\2", 4);
  AddressEnd(1, ack.umad());
  ASSERT_EQ(raw.Send(ack), 0);
  EXPECT_EQ(raw.Receive().mad()[26] & 7, 5) << "active and last";
}

TEST_F(UmadContract, RegistrationHasItsRules) {
  const auto result_of = [&](umad_reg_attr attributes) {
    uint32_t agent = 0;
    return umad_register2(answerer.port, &attributes, &agent);
  };
  EXPECT_EQ(result_of(Vendor(1 << kGet)), EINVAL);
  EXPECT_EQ(result_of(Vendor(1 << kSet)), 0);
  EXPECT_EQ(result_of({.mgmt_class = 0x50, .mgmt_class_version = 1}), EINVAL);
  EXPECT_EQ(result_of({.mgmt_class = 0x31, .mgmt_class_version = 1}), EINVAL);
  EXPECT_EQ(result_of({.mgmt_class = 0x04, .mgmt_class_version = 1, .rmpp_version = 1}), EINVAL);
  EXPECT_EQ(result_of({.mgmt_class = 0x04, .mgmt_class_version = 1, .flags = 2}), EINVAL);
  EXPECT_EQ(umad_register(answerer.port, 0x50, 1, 0, nullptr), -EPERM);
  for (int agent = 2; agent < 32; ++agent)
    EXPECT_EQ(umad_register(answerer.port, 0x04, 1, 0, nullptr), agent);
  EXPECT_EQ(result_of(Vendor(0)), ENOMEM);
  EXPECT_EQ(umad_unregister(answerer.port, 0), 0);
  EXPECT_EQ(umad_unregister(answerer.port, 0), -1);
  EXPECT_EQ(result_of(Vendor(1 << kGet)), 0);
}

}  // namespace

Buffer Buffer::To(int end, uint8_t method, uint64_t tid, size_t mad_size) {
  Buffer buffer(mad_size);
  uint8_t* const mad = buffer.mad();
  for (size_t index = kDataOffset; index < mad_size; ++index)
    mad[index] = static_cast<uint8_t>(index % 251 + 1);
  const uint8_t header[] = {1, 0x30, 1, method};
  const uint8_t oui[] = {0x00, 0x14, 0x05};
  tid = htobe64(tid);
  std::memcpy(mad, header, sizeof(header));
  std::memcpy(mad + 8, &tid, sizeof(tid));
  std::memcpy(mad + 37, oui, sizeof(oui));
  mad[26] = mad_size > 256 ? 1 : 0;  // RMPP is active.
  AddressEnd(end, buffer.umad());
  return buffer;
}

uint64_t Buffer::tid() {
  uint64_t tid = 0;
  std::memcpy(&tid, mad() + 8, sizeof(tid));
  return be64toh(tid);
}

}  // namespace madrigal::testing_support
