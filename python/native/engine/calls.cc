#include "native/engine/calls.h"

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace tailrace::python {
namespace {

using namespace std::chrono_literals;

constexpr auto signal_check_interval = 20ms;
constexpr auto longest_wait_at_exit = 5s;

std::atomic<int> running_calls = 0;

/// Never destroyed, since a daemon thread may outlive the statics.
std::stop_source* process_exit = nullptr;

void start_afresh() {
  running_calls = 0;
  process_exit = new std::stop_source;
}

/// Runs once the interpreter has gone, and so no more calls can begin.
void end_calls() {
  process_exit->request_stop();
  const auto deadline = std::chrono::steady_clock::now() + longest_wait_at_exit;
  while (running_calls > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(1ms);
  }
}

}  // namespace

void prepare_calls() {
  start_afresh();
  pthread_atfork(nullptr, nullptr, start_afresh);
  Py_AtExit(end_calls);
}

RunningCall::RunningCall() { ++running_calls; }
RunningCall::~RunningCall() { --running_calls; }

std::future<void> in_background(std::function<void()> function) {
  std::packaged_task<void()> task(
      [running = std::make_shared<RunningCall>(), function = std::move(function)]() mutable {
        // The future shares this closure, and may be kept long after the work is over.
        const auto until_return = std::move(running);
        std::exchange(function, nullptr)();
      });
  std::future<void> done = task.get_future();
  std::thread(std::move(task)).detach();
  return done;
}

void await(const std::future<void>& work, std::optional<std::chrono::nanoseconds> timeout) {
  const auto start = std::chrono::steady_clock::now();
  while (without_gil([&] { return work.wait_for(signal_check_interval); }) !=
         std::future_status::ready) {
    if (without_unwinding(PyErr_CheckSignals) != 0) nb::raise_python_error();
    if (timeout && std::chrono::steady_clock::now() - start >= *timeout) return;
  }
}

void run_stoppably(const std::function<void(const std::stop_token&)>& function) {
  // Only the thread that Python calls from can run a signal's handler, so another does the work.
  const std::stop_source stop;
  std::future<void> work = in_background([&] {
    const std::stop_callback at_exit(process_exit->get_token(), [&] { stop.request_stop(); });
    function(stop.get_token());
  });
  try {
    await(work);
  } catch (const nb::python_error&) {
    const GilRelease release;
    stop.request_stop();
    work.wait();
    throw;
  }
  work.get();
}

}  // namespace tailrace::python
