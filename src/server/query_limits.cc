#include "server/query_limits.h"

#include <thread>

#include "base/sleep.h"
#include "engine/json_output.h"

namespace tailrace::server {
namespace {

/// A stop token that follows another, and also fires after a time.
class Deadline {
 public:
  Deadline(const std::stop_token& outer, std::chrono::nanoseconds limit)
      : timer_([this, limit](const std::stop_token& cancelled) {
          sleep_unless_stopped(std::chrono::ceil<std::chrono::milliseconds>(limit), cancelled);
          source_.request_stop();
        }),
        forward_(outer, [this] { timer_.request_stop(); }) {}

  std::stop_token token() const { return source_.get_token(); }

 private:
  std::stop_source source_;
  std::jthread timer_;
  std::stop_callback<std::function<void()>> forward_;
};

Traffic::QueryEnd end_of(const Status& status, const Request& request) {
  using enum Traffic::QueryEnd;
  if (status.code() != StatusCode::cancelled) return status.ok() ? answered : failed;
  return request.stop.stop_requested() ? abandoned : timed_out;
}

}  // namespace

Status run_query(const Call& call, const std::function<Status(const std::stop_token&)>& query) {
  Traffic& traffic = *call.site.traffic;
  const std::chrono::nanoseconds limit = call.site.limits.query_time;
  const Counted in_progress(traffic.queries_in_progress);
  const auto start = std::chrono::steady_clock::now();
  Status status = query(Deadline(call.request.stop, limit).token());
  traffic.query_nanos += std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
  const Traffic::QueryEnd end = end_of(status, call.request);
  ++traffic.queries_ended.at(static_cast<size_t>(end));
  if (end != Traffic::QueryEnd::timed_out) return status;
  return cancelled("the query was stopped at the limit of ",
                   std::chrono::duration<double>(limit).count(), " seconds (--query-timeout)");
}

void LimitedRows::write(const Fields& fields, std::span<const Column> columns, int64_t rows) {
  std::string object;
  for (int64_t row = 0; row < rows && !is_truncated_; ++row) {
    object.clear();
    JsonWriter json(object);
    engine::write_row(json, fields, columns, row);
    is_truncated_ = written_++ == max_rows || text_.size() + object.size() > max_bytes;
    if (!is_truncated_) json_.raw(object);
  }
}

}  // namespace tailrace::server
