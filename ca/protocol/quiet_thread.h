#pragma once

#include <csignal>
#include <functional>
#include <system_error>
#include <thread>

namespace madrigal::remote {

// Signals are the program's, and must interrupt its own threads. On failure the thread is not
// joinable, and errno has the cause.
inline std::thread StartWithoutSignals(const char* name, const std::function<void()>& work) {
  sigset_t all;
  sigset_t earlier;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &earlier);
  std::thread thread;
  try {
    thread = std::thread(work);
    pthread_setname_np(thread.native_handle(), name);
  } catch (const std::system_error& error) {
    errno = error.code().value();
  }
  pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
  return thread;
}

}  // namespace madrigal::remote
