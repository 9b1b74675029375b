#include <random>

#include "madrigal/al/testing/status_matchers.h"
#include "madrigal/ca/fabric.h"

namespace madrigal {
namespace {

constexpr ManagementClass kClass{0x30};
constexpr uint32_t kOui = 0x001405;
#ifdef __SANITIZE_ADDRESS__
constexpr uint32_t kRequests = 60'000;  // A million would take minutes.
#else
constexpr uint32_t kRequests = 1'000'000;
#endif
constexpr size_t kPendingWanted = 2000;

// Keeps requests going through several services, and from their callbacks cancels others and
// destroys services and protection domains. Each request carries its number, which its answer must
// echo.
class Churn {
 public:
  Churn(const Port& port, Lid target, uint64_t seed) : port_(port), target_(target), random_(seed) {
    for (Client& client : clients_) client = OpenClient();
    TopUp();
  }

  bool finished() const { return ended_ == kRequests; }

  std::vector<uint8_t> endings = std::vector<uint8_t>(kRequests);
  std::map<StatusCode, uint32_t> outcomes;
  int wrong_answers = 0;
  uint32_t destroys = 0;

 private:
  struct Client {
    Pd pd;
    MadService service;
    SendId latest{};
  };

  Client OpenClient() {
    const Pd pd = Must(port_.ca().AllocatePd());
    return {pd, Must(MadService::Create(
                    Must(pd.OpenQp(1, QpType::kGsi)), Must(PoolKey::Create(pool_, pd)),
                    {.management_class = kClass, .oui = kOui, .in_flight_max = 200}))};
  }

  Client& AnyClient() { return clients_[random_() % clients_.size()]; }

  void TopUp() {
    for (; started_ < kRequests && started_ - ended_ < kPendingWanted; ++started_) {
      Client& client = AnyClient();
      // Shorter than the reordering delay, so that many responses come late.
      const SendOptions options{.timeout = 600us, .retries = static_cast<int>(random_() % 4)};
      client.latest = Must(client.service.Request(
          Must(client.service.NewMad(Method::kGet, {}, started_)), Address{target_}, options,
          std::bind_front(&Churn::OnEnd, this, started_)));
    }
  }

  void OnEnd(uint32_t number, const absl::StatusOr<Mad>& response) {
    ++ended_;
    ++endings[number];
    ++outcomes[response.status().code()];
    if (response.ok() && response->Get(Header::kModifier) != number) ++wrong_answers;
    Client& victim = AnyClient();
    const uint64_t dice = random_() % 30'000;
    if (dice >= 28'000) victim.service.Cancel(victim.latest).IgnoreError();
    if (dice <= 2) {
      // The third way is to drop the last handles.
      EXPECT_OK(dice == 0   ? victim.service.DestroyAsync()
                : dice == 1 ? victim.pd.DestroyAsync()
                            : absl::OkStatus());
      ++destroys;
      victim = OpenClient();
    }
    TopUp();
  }

  const Port& port_;
  const Lid target_;
  std::mt19937_64 random_;
  const MadPool pool_ = Must(MadPool::Create(port_.al()));
  std::array<Client, 4> clients_;
  uint32_t started_ = 0;
  uint32_t ended_ = 0;
};

TEST(ExactlyOnce, AMillionRequestsUnderEveryFaultLeaveNothingBehind) {
  const Fabric fabric = Must(Fabric::Open("demo", {.faults = {20, 10, 30, 1ms, 1us}, .seed = 7}));
  std::vector<Al> als;
  {
    const Port near = Must(fabric.OpenPort());
    const Port far = Must(fabric.OpenPort({}, "node00007 mlx5_0"));
    als = {near.al(), far.al()};
    const MadService echo =
        Must(far.OpenService({.management_class = kClass,
                              .oui = kOui,
                              .methods = {Method::kGet},
                              .on_request = [](const MadService& service, Mad request) {
                                EXPECT_OK(service.Reply(std::move(request)));
                              }}));
    Churn churn(near, Must(far.Query()).lid, 7);
    ASSERT_OK(fabric.loop().RunUntil([&] { return churn.finished(); }, 1h));
    ASSERT_OK(fabric.loop().RunFor(1min));

    EXPECT_EQ(std::ranges::count(churn.endings, 1), kRequests);
    EXPECT_EQ(churn.wrong_answers, 0);
    EXPECT_EQ(churn.outcomes.size(), 3U);
    EXPECT_GT(churn.outcomes[StatusCode::kOk], kRequests / 2);
    EXPECT_GT(churn.outcomes[StatusCode::kDeadlineExceeded], kRequests / 20);
    EXPECT_GT(churn.outcomes[StatusCode::kCancelled], kRequests / 20);
    EXPECT_GT(churn.destroys, kRequests / 20'000);
    EXPECT_EQ(Must(near.al().DumpTree()).find("dying"), std::string::npos);
    EXPECT_TRUE(Contains(Must(near.al().DumpTree()), "0 MADs out [refs 6, handles 5]"));
    EXPECT_TRUE(Contains(Must(far.al().DumpTree()), " 0 MADs out"));
    for (const auto& [code, count] : churn.outcomes) std::cout << code << ": " << count << "\n";
  }
  ASSERT_OK(fabric.loop().RunFor(0s));
  for (const Al& al : als) {
    EXPECT_EQ(std::ranges::count(Must(al.DumpTree()), '\n'), 1) << Must(al.DumpTree());
    EXPECT_OK(al.Close());
  }
}

}  // namespace
}  // namespace madrigal
