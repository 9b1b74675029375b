#include "madrigal/ca/sim/manager/sa_queue.h"

#include "madrigal/al/trace/internal/point.h"

namespace madrigal::internal {
namespace {

constexpr size_t kJobsMax = 1024;
// Hundreds of requests can arrive in one turn of the loop, so each gets little at first.
constexpr size_t kFirstSliceCost = Steps::kSliceCost / 50;

}  // namespace

void SaQueue::Take(const MadService& service, Mad request) {
  TRACE_CALL(kSmi);
  const auto is_earlier_try = [&](const Job& job) {
    return job.mad.Get(Header::kTid) == request.Get(Header::kTid) &&
           job.mad.source().lid == request.source().lid;
  };
  if (Administrator::IsToBeIgnored(request) || std::ranges::any_of(jobs_, is_earlier_try)) return;
  const auto job = jobs_.insert(jobs_.end(), {service, std::move(request)});
  job->steps = administrator_.Serve(loop_.now(), job->mad, job->status);
  job->steps.RunSlice(kFirstSliceCost);
  if (job->steps.done() || jobs_.size() > kJobsMax) return Answer(job);
  if (!run_next_.pending()) loop_.Schedule(run_next_, Duration::zero());
}

// A task that was posted would run again in the same turn, before the loop has looked at its
// descriptors. One that is scheduled waits for the next.
void SaQueue::RunNext() {
  const auto job = jobs_.begin();
  job->steps.RunSlice();
  jobs_.splice(jobs_.end(), jobs_, job);
  if (job->steps.done()) Answer(job);
  if (!jobs_.empty()) loop_.Schedule(run_next_, Duration::zero());
}

void SaQueue::Answer(std::list<Job>::iterator job) {
  if (!job->steps.done()) {
    job->status = MadStatus::kBusy;
    job->mad.Set(SaHeader::kSmKey, 0).ResizeData(0);
  }
  job->steps = Steps();
  job->service.Reply(std::move(job->mad), job->status).IgnoreError();
  jobs_.erase(job);
}

}  // namespace madrigal::internal
