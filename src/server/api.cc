#include "server/api.h"

#include <arrow/type.h>

#include "columns/numbers.h"
#include "engine/json_output.h"
#include "server/query_limits.h"
#include "server/request_body.h"

namespace tailrace::server {
namespace {

using engine::TimesAs;

constexpr std::chrono::seconds longest_poll{20};

std::string_view kind_of(const arrow::DataType& type) {
  if (columns::visit_number_type(type.id(), [](auto) {})) return "number";
  switch (type.id()) {
    case arrow::Type::BOOL: return "boolean";
    case arrow::Type::STRING: return "string";
    case arrow::Type::BINARY: return "bytes";
    case arrow::Type::STRUCT: return "struct";
    case arrow::Type::LIST: return "list";
    default: return "null";
  }
}

void write_fields(JsonWriter& json, const Fields& fields) {
  json.begin_array();
  for (const auto& field : fields) {
    const arrow::DataType& type = *field->type();
    const std::string_view kind = kind_of(type);
    json.begin_object().member("name", field->name()).member("kind", kind);
    json.member("type", kind == "number" ? type.name() : std::string(kind));
    write_fields(json.key("children"), type.fields());
    json.end_object();
  }
  json.end_array();
}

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

Result<engine::TopicRef> parse_topic(const Request& request, RequestBody& body) {
  TR_TRY(body.parse(request.body));
  engine::TopicRef topic;
  TR_ASSIGN(topic.recording, body.text("recording", ""));
  TR_ASSIGN(topic.topic, body.text("topic"));
  return topic;
}

}  // namespace

Api::Api(engine::Engine& engine) : engine_(engine), version_prefix_(concat(wall_clock(), "-")) {}

Result<std::string> Api::state(const Request& request) {
  const std::string start = "after=" + version_prefix_;
  if (request.query.starts_with(start)) {
    if (const auto known =
            parse_integer<uint64_t>(std::string_view(request.query).substr(start.size()))) {
      engine_.wait_for_change(*known, longest_poll, request.stop);
    }
  }
  const engine::Overview overview = engine_.overview();
  std::string out;
  JsonWriter json(out);
  json.begin_object().member("version", concat(version_prefix_, overview.version));
  engine::write_members(json, overview, TimesAs::strings);
  json.end_object();
  return out;
}

Result<std::string> Api::fields(const Request& request) {
  RequestBody body;
  TR_ASSIGN(const engine::TopicRef topic, parse_topic(request, body));
  TR_ASSIGN(const Fields fields, engine_.fields(topic));
  std::string out;
  JsonWriter json(out);
  write_fields(json.begin_object().key("fields"), fields);
  json.end_object();
  return out;
}

Result<std::string> Api::message(const Request& request) {
  RequestBody body;
  TR_ASSIGN(const engine::TopicRef topic, parse_topic(request, body));
  TR_ASSIGN(const std::string timeline, body.text("timeline", log_time_timeline));
  TR_ASSIGN(const Time at, body.integer("at", max_time));
  TR_ASSIGN(const std::optional<store::Latest> latest, engine_.latest_at(topic, timeline, at));

  std::string out;
  JsonWriter json(out);
  json.begin_object();
  if (latest && !latest->undecoded) {
    engine::write_values(json.key("message"), *latest);
  } else {
    json.key("message").null();
  }
  if (latest && latest->time) {
    engine::write_time(json.key("time"), *latest->time, TimesAs::strings);
  } else {
    json.key("time").null();
  }
  json.member("static", latest && !latest->time);
  if (latest && latest->undecoded) {
    json.member("error", latest->undecoded->reason)
        .member("raw", to_bytes(latest->undecoded->payload));
  } else {
    json.key("error").null();
  }
  json.end_object();
  return out;
}

Result<std::string> Api::series(const Request& request) {
  RequestBody body;
  TR_ASSIGN(const engine::TopicRef topic, parse_topic(request, body));
  views::SeriesQuery query{topic.topic};
  TR_ASSIGN(query.path, body.path("path"));
  TR_ASSIGN(query.timeline, body.text("timeline", log_time_timeline));
  TR_ASSIGN(query.times.min, body.integer("start"));
  TR_ASSIGN(query.times.max, body.integer("end"));
  TR_ASSIGN(query.buckets, body.integer("buckets"));
  TR_ASSIGN(const views::Series series, engine_.series(topic.recording, query, request.stop));
  const std::vector<views::Point>& points = series.points;

  std::string out;
  JsonWriter json(out);
  json.begin_object().key("times").begin_array();
  for (const views::Point& point : points) {
    json.value(saturating_subtract(point.time, query.times.min));
  }
  json.end_array().key("values").begin_array();
  for (const views::Point& point : points) point.value ? json.value(*point.value) : json.null();
  json.end_array();
  if (!series.collected.empty()) {
    const CollectedSpan span{topic.recording, topic.topic, query.timeline, series.collected};
    engine::write_collected(json, {&span, 1}, TimesAs::strings);
  }
  json.end_object();
  return out;
}

Result<std::string> Api::sql(const Request& request) {
  RequestBody body;
  TR_TRY(body.parse(request.body));
  TR_ASSIGN(const std::string text, body.text("sql"));
  const std::scoped_lock lock(sql_mutex_);
  const Deadline deadline(request.stop, longest_query);
  JsonResult result;
  TR_TRY(explain_stop(engine_.sql(text, /*trusted=*/false, result, deadline.token()), request));
  return std::move(result.text);
}

}  // namespace tailrace::server
