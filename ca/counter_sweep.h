// Reads the counters of a whole subnet, as fast as it can take the questions.
//
//   CounterSweep sweep = CounterSweep::Create(port, port.Discover().value()).value();
//   const CounterSample sample = sweep.Read().value();
#pragma once

#include <memory>

#include "madrigal/ca/survey.h"
#include "madrigal/smi/subnet/counters.h"

namespace madrigal {

struct CounterSweepOptions {
  std::optional<uint16_t> p_key{};  // Otherwise one is chosen for each node.
  // By LID, and 0 past its end. A torus or a mesh avoids deadlock only with each path's own SL.
  std::vector<uint8_t> service_levels{};
};

// It remembers what each agent has, so keep it from one sample to the next. The calls block, and
// are for one thread at a time. A port that does not answer is no error, but has its own status.
// One that has been moved from may only be assigned to or destroyed.
class CounterSweep {
 public:
  static absl::StatusOr<CounterSweep> Create(const Port& port, SubnetMap map,
                                             CounterSweepOptions sweep = {},
                                             const SurveyOptions& options = {});
  CounterSweep(CounterSweep&& other) noexcept;
  CounterSweep& operator=(CounterSweep&& other) noexcept;
  ~CounterSweep();

  const SubnetMap& map() const;

  // It sends only Gets, to the LIDs in the map, so discover again when those may have changed. It
  // fails if the local port is not Active, or is seen to have another LID than in the map.
  absl::StatusOr<CounterSample> Read(const CounterRequest& request = {});
  // Adds the causes of the receive errors and of the discards, where `wants` those of that counter.
  // It is called as the functions of a CounterRequest are.
  absl::Status ReadDetails(CounterSample& sample,
                           absl::FunctionRef<bool(const PortReading&, const CounterField&)> wants);
  // Clears all that `sample` has read without error. Returns the ports that did not take it.
  absl::StatusOr<std::vector<std::pair<PortRef, absl::Status>>> Clear(const CounterSample& sample,
                                                                      CountersToClear which);

 private:
  struct State;

  explicit CounterSweep(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace madrigal
