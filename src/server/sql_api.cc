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
    rows_.write(fields_, columns, rows);
    return {};
  }

  bool has_enough() const override { return rows_.is_truncated(); }

  void note_collected(const std::vector<CollectedSpan>& spans) override { collected_ = spans; }

  Status end() override {
    json_.end_array().member("truncated", rows_.is_truncated());
    if (!collected_.empty()) engine::write_collected(json_, collected_, TimesAs::strings);
    json_.end_object();
    return {};
  }

  std::string text;

 private:
  JsonWriter json_{text};
  Fields fields_;
  std::vector<CollectedSpan> collected_;
  LimitedRows rows_{json_, text};
};

Result<std::string> query(const Call& call) {
  TR_ASSIGN(const std::string text, call.body.text("sql"));
  JsonResult result;
  TR_TRY(run_query(call, [&](const std::stop_token& stop) {
    return call.site.engine.sql(text, /*trusted=*/false, result, stop);
  }));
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
