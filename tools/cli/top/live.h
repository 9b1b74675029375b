// Runs the view on the terminal.
#pragma once

#include "madrigal/tools/cli/top/feed.h"
#include "madrigal/tools/cli/top/view.h"
#include "madrigal/tools/program/invocation.h"
#include "madrigal/tools/program/signals.h"

namespace madrigal::cli {

class LiveScreen {
 public:
  // It takes over signals, so it must come before any thread is started.
  explicit LiveScreen(const Invocation& invocation);

  // Until the user or a signal ends it. Fails if the feed does before it has given any links.
  absl::Status Run(View view, Feed& feed) const;

 private:
  Signals signals_;
  internal::Descriptor stops_;
};

}  // namespace madrigal::cli
