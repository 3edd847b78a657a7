#include "log/error_log.h"

#include <unistd.h>

#include "log/callback_scope.h"

namespace tailrace::detail {
namespace {

constexpr std::chrono::seconds quiet_period{10};
constexpr size_t max_errors_per_period = 16;

}  // namespace

ErrorLog::ErrorLog(Callback on_error) {
  if (on_error) on_error_ = std::make_shared<Callback>(std::move(on_error));
}

void ErrorLog::report(const Status& error) {
  std::shared_ptr<const Callback> callback;
  {
    const std::scoped_lock lock(mutex_);
    if (first_.ok()) first_ = error;
    if (!is_news(error.message())) return;
    callback = on_error_;
  }
  if (!callback) {
    print_error(error);
    return;
  }
  const CallbackScope scope(*this);
  const Status told = without_throwing("on_error", [&] {
    (*callback)(error);
    return Status();
  });
  if (!told.ok()) print_error(within(error.message(), told));
}

bool ErrorLog::is_news(const std::string& message) {
  if (const auto now = std::chrono::steady_clock::now(); now - told_since_ >= quiet_period) {
    told_.clear();
    told_since_ = now;
  }
  return told_.size() < max_errors_per_period && told_.insert(message).second;
}

Status ErrorLog::take_first() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(first_, {});
}

void ErrorLog::forget_callback() {
  std::shared_ptr<const Callback> destroyed_unlocked;
  const std::scoped_lock lock(mutex_);
  destroyed_unlocked.swap(on_error_);
}

void print_error(const Status& error) {
  const std::string line = concat("tailrace: ", printable(error.message()), '\n');
  std::ignore = ::write(STDERR_FILENO, line.data(), line.size());
}

}  // namespace tailrace::detail
