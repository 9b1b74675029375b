// Our stack on the guest's rxe0, with a thread of its own so that the test can play the peer.
#pragma once

#include <future>

#include "madrigal/test/kernel/kernel_peer.h"
#include "madrigal/test/support/sa_helpers.h"

namespace madrigal::testing_support {

inline Address AddressOfRxe(uint64_t device) {
  return {.global = GlobalRoute{{0xFE80'0000'0000'0000, Guid{0xFF'FE00'0001 + device}}}};
}

inline Bytes Pattern(size_t size, size_t start = 0) {
  Bytes bytes(size);
  for (size_t index = 0; index < size; ++index)
    bytes[index] = static_cast<uint8_t>((start + index) % 251);
  return bytes;
}

inline Bytes DataOf(const Mad& mad) { return {mad.data().begin(), mad.data().end()}; }

inline Mad Holding(Mad mad, const Bytes& data) {
  mad.ResizeData(data.size());
  std::ranges::copy(data, mad.data().begin());
  return mad;
}

// Carries one value from the loop to the test.
template <typename T>
class Awaited {
 public:
  auto Taker() const {
    return [promise = promise_](T value) { promise->set_value(std::move(value)); };
  }
  T Take() {
    if (future_.wait_for(30s) != std::future_status::ready)
      throw std::runtime_error("nothing came");
    return future_.get();
  }

 private:
  std::shared_ptr<std::promise<T>> promise_ = std::make_shared<std::promise<T>>();
  std::future<T> future_ = promise_->get_future();
};

inline MadServiceOptions VendorService(
    std::vector<Method> methods = {},
    absl::AnyInvocable<void(const MadService&, Mad)> on_request = nullptr) {
  return {.management_class = ManagementClass{0x30},
          .oui = 0x001405,
          .methods = std::move(methods),
          .on_request = std::move(on_request)};
}

inline void Echo(const MadService& service, Mad request) {
  EXPECT_OK(service.Reply(std::move(request)));
}

class OnRxe : public testing::Test {
 protected:
  Fabric fabric = Must(Fabric::Open("rdma", {.own_thread = true}));
  Port port = Must(fabric.OpenPort({.ca_name = "rxe0"}));
};

}  // namespace madrigal::testing_support
