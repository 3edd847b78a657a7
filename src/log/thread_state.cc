#include "log/thread_state.h"

#include <pthread.h>

namespace tailrace::detail {
namespace {

constinit std::atomic<uint64_t> last_serial = 0;

}  // namespace

constinit thread_local PerThread::Entries* PerThread::this_threads = nullptr;

PerThread::PerThread() : serial_(std::make_shared<uint64_t>(++last_serial)) {}

ThreadState& PerThread::add() const {
  // A key's destructor runs after those of thread_local objects, and never as the program exits.
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    pthread_key_create(&created, end_thread);
    return created;
  }();
  if (this_threads == nullptr) {
    this_threads = new Entries;
    pthread_setspecific(key, this_threads);
  }
  std::erase_if(*this_threads, [](const Entry& entry) { return entry.owner.expired(); });
  this_threads->push_back({*serial_, serial_, std::make_unique<ThreadState>()});
  return *this_threads->back().state;
}

void PerThread::end_thread(void* entries) {
  const std::unique_ptr<Entries> ended(static_cast<Entries*>(entries));
  this_threads = nullptr;
  for (const Entry& entry : *ended) {
    if (entry.state->lane) entry.state->lane->is_vacant = true;
  }
}

}  // namespace tailrace::detail
