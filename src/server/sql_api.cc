#include <arrow/type.h>

#include <array>

#include "engine/json_output.h"
#include "server/query_limits.h"
#include "server/route.h"

namespace tailrace::server {
namespace {

using engine::TimesAs;

class JsonResult final : public sql::ResultSink {
 public:
  Status begin(const Fields& fields) override {
    fields_ = fields;
    json_.begin_object().key("columns").begin_array();
    for (const auto& field : fields) {
      json_.begin_object().member("name", field->name()).member("type", field->type()->name());
      json_.end_object();
    }
    json_.end_array().key("rows").begin_array();
    return {};
  }

  Status write(std::span<const Column> columns, int64_t rows) override {
    for (int64_t row = 0; row < rows && !truncated_; ++row) {
      truncated_ = rows_++ == max_result_rows || text.size() > max_result_bytes;
      if (!truncated_) engine::write_row(json_, fields_, columns, row);
    }
    return {};
  }

  bool has_enough() const override { return truncated_; }

  void note_collected(const std::vector<CollectedSpan>& spans) override { collected_ = spans; }

  Status end() override {
    json_.end_array().member("truncated", truncated_);
    if (!collected_.empty()) engine::write_collected(json_, collected_, TimesAs::strings);
    json_.end_object();
    return {};
  }

  std::string text;

 private:
  JsonWriter json_{text};
  Fields fields_;
  std::vector<CollectedSpan> collected_;
  int64_t rows_ = 0;
  bool truncated_ = false;
};

Result<std::string> query(const Call& call) {
  TR_ASSIGN(const std::string text, call.body.text("sql"));
  const std::scoped_lock lock(call.site.sql_mutex);
  const Deadline deadline(call.request.stop, longest_query);
  JsonResult result;
  const Status status = call.site.engine.sql(text, /*trusted=*/false, result, deadline.token());
  TR_TRY(explain_stop(status, call.request));
  return std::move(result.text);
}

}  // namespace

std::span<const Route> sql_routes() {
  static constexpr auto routes = std::to_array<Route>({
      {"POST", "/api/sql", query, json_type, Route::Push::never},
  });
  return routes;
}

}  // namespace tailrace::server
