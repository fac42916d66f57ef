#include "core/runtime/helper_thread.hpp"

#include <csignal>
#include <new>
#include <utility>

namespace itemsets {

std::unique_ptr<HelperThread> HelperThread::start(std::move_only_function<void()> work) {
  std::unique_ptr<HelperThread> thread(new (std::nothrow) HelperThread(std::move(work)));
  if (thread == nullptr || !thread->is_started_) return nullptr;
  return thread;
}

HelperThread::HelperThread(std::move_only_function<void()> work) : work_(std::move(work)) {
  const auto run = [](void* self) -> void* {
    static_cast<HelperThread*>(self)->work_();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  // Threads inherit the mask, and the host's signal handlers must run on its own thread.
  sigset_t all;
  sigset_t previous;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &previous);
  is_started_ = pthread_create(&handle_, &attributes, run, this) == 0;
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  pthread_attr_destroy(&attributes);
}

HelperThread::~HelperThread() {
  if (is_started_) pthread_join(handle_, nullptr);
}

}  // namespace itemsets
