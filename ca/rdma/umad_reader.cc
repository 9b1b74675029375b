#include "madrigal/ca/rdma/umad_reader.h"

#include <sys/eventfd.h>

#include "madrigal/al/provider/qp_number.h"
#include "madrigal/al/trace/internal/point.h"
#include "madrigal/mad/wire/internal/rules.h"
#include "madrigal/mad/wire/smp.h"

namespace madrigal::internal {
namespace {

// Only a wake-up that goes astray has to wait for this.
constexpr int kWaitMs = 1000;
constexpr size_t kBacklogMax = size_t{1} << 16;
// No request has it.
constexpr TidLow kWakeUpTid = 0;

}  // namespace

UmadReader::UmadReader(UmadPort& port, QpType type)
    : port_(port),
      type_(type),
      ready_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)),
      thread_([this] { Run(); }) {}

UmadReader::~UmadReader() {
  stopping_ = true;
  SendWakeUp();
  thread_.join();
}

void UmadReader::TakeAll(std::vector<UmadBuffer>& buffers) {
  eventfd_t ignored = 0;
  eventfd_read(ready_.get(), &ignored);
  buffers.clear();
  const std::lock_guard lock(mutex_);
  buffers.swap(received_);
}

void UmadReader::Run() {
  while (true) {
    UmadBuffer buffer;
    const int error_number = port_.Receive(buffer, kWaitMs);
    if (stopping_ && (error_number != 0 || TidLowOf(buffer.mad()) == kWakeUpTid)) return;
    if (error_number == 0) {
      Keep(buffer);
    } else if (error_number != ETIMEDOUT) {
      // An error that lasts must not become a busy loop.
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
  }
}

void UmadReader::Keep(UmadBuffer& buffer) {
  const std::lock_guard lock(mutex_);
  if (received_.empty()) eventfd_write(ready_.get(), 1);
  if (received_.size() < kBacklogMax) {
    received_.push_back(buffer);
  } else {
    TRACE_STORED(kDrop, TidLowOf(buffer.mad()), "backlog");
  }
}

// Nothing but a MAD can end the thread's wait, so ask the local agent something. Its answer comes
// after those that are still on their way, any of which would crash ibsim's library once the port
// is closed.
void UmadReader::SendWakeUp() {
  const bool smi = type_ == QpType::kSmi;
  Packet request;
  request.Set(Header::kBaseVersion, kBaseVersion)
      .Set(Header::kClass, smi ? ManagementClass::kSubnetDirected : ManagementClass::kPerformance)
      .Set(Header::kClassVersion, 1)
      .Set(Header::kMethod, Method::kGet)
      .Set(Header::kTid, kWakeUpTid)
      .Set(Header::kAttribute, smi ? NodeInfo::kId : ClassPortInfo::kId)
      .Set(DirectedHeader::kSourceLid, kPermissiveLid)
      .Set(DirectedHeader::kDestinationLid, kPermissiveLid);
  UmadBuffer buffer;
  std::ranges::copy(request.bytes, buffer.mad().begin());
  umad_set_addr(buffer.raw(), Raw(kPermissiveLid), static_cast<int>(SpecialQpNumber(type_)), 0,
                smi ? 0 : static_cast<int>(kGsiQKey));
  port_.Send(buffer, std::chrono::milliseconds(kWaitMs)).IgnoreError();
}

}  // namespace madrigal::internal
