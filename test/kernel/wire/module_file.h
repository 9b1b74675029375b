// An open /dev/ib_wire, which is one device of the guest's kernel until it is closed.
#pragma once

#include <optional>

#include "madrigal/al/base/descriptor.h"
#include "madrigal/test/kernel/wire/module/frames.h"

namespace madrigal::testing_support {

class ModuleFile {
 public:
  // Throws outside the guest.
  ModuleFile();

  int descriptor() const { return file_.get(); }
  void Write(const wire_frame& frame) const;
  // Nothing if no frame is waiting.
  std::optional<wire_frame> Read() const;

 private:
  internal::Descriptor file_;
};

}  // namespace madrigal::testing_support
