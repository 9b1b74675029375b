#include "madrigal/test/kernel/wire/module_file.h"

#include <fcntl.h>

#include <cstring>
#include <system_error>

#include <gtest/gtest.h>

namespace madrigal::testing_support {

ModuleFile::ModuleFile() : file_(open("/dev/ib_wire", O_RDWR | O_CLOEXEC)) {
  if (!file_.valid()) throw std::system_error(errno, std::generic_category(), "/dev/ib_wire");
}

void ModuleFile::Write(const wire_frame& frame) const {
  // An adapter too loses a packet for which no receive is posted.
  if (write(file_.get(), &frame, sizeof(frame)) > 0 || errno == ENOBUFS) return;
  ADD_FAILURE() << "ib_wire refused a frame of kind " << frame.kind << ": " << std::strerror(errno);
}

std::optional<wire_frame> ModuleFile::Read() const {
  wire_frame frame{};
  return read(file_.get(), &frame, sizeof(frame)) > 0 ? std::optional(frame) : std::nullopt;
}

}  // namespace madrigal::testing_support
