// A named pipe that is full, and whose reader has stopped.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <stdexcept>

#include "madrigal/al/base/descriptor.h"
#include "madrigal/test/support/daemon_process.h"

namespace madrigal::testing_support {

class StalledPipe {
 public:
  StalledPipe() {
    mkfifo(path_.c_str(), 0600);
    end_ = internal::Descriptor(open(path_.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC));
    if (!end_.valid()) throw std::runtime_error("cannot make " + path_);
    Fill();
  }

  const std::string& path() const { return path_; }

  void Fill() const {
    while (write(end_.get(), "\n", 1) == 1) continue;
  }

  // What is in it now.
  std::string Read() const {
    std::string text;
    std::array<char, 4096> piece{};
    for (ssize_t count = 0; (count = read(end_.get(), piece.data(), piece.size())) > 0;)
      text.append(piece.data(), static_cast<size_t>(count));
    return text;
  }

 private:
  const std::string path_ = NewFolder() + "/pipe";
  internal::Descriptor end_;
};

}  // namespace madrigal::testing_support
