#include <array>

#include "server/route.h"
#include "server/row_source.h"
#include "views/text_log.h"

// The route for a text log. docs/views.md describes it.
namespace tailrace::server {
namespace {

Result<views::LogQuery> read_query(const Call& call) {
  const RequestBody& body = call.body;
  views::LogQuery query;
  TR_ASSIGN(query.source, read_source(call, views::max_log_topics));
  TR_ASSIGN(const std::string level, body.text("level", views::name_of(query.least)));
  const std::optional<LogLevel> least = views::parse_log_level(level);
  if (!least) return invalid_argument(R"("level" must be debug, info, warning, error or fatal)");
  query.least = *least;
  if (!body.lacks("words")) {
    TR_ASSIGN(query.words, body.texts("words"));
  }
  if (!body.lacks("from")) {
    TR_ASSIGN(query.from, body.integer("from"));
  }
  TR_ASSIGN(query.offset, body.integer("offset", query.offset));
  TR_ASSIGN(query.count, body.integer("count", query.count));
  TR_ASSIGN(query.whole, body.flag("whole"));
  return query;
}

Result<std::string> log(const Call& call) {
  TR_ASSIGN(const views::LogQuery query, read_query(call));
  TR_ASSIGN(const views::LogWindow window, views::text_log(call.look.scope(), query));
  std::string out;
  JsonWriter json(out);
  json.begin_object().member("total", window.total).member("matched", window.matched);
  json.member("before", window.before).member("first", window.first);
  write_gone(json, window.collected);
  json.key("lines").begin_array();
  for (const views::LogLine& line : window.lines) {
    write_when(json.begin_object(), line.time);
    json.member("tie", line.tie).member("topic", query.source.topics[line.topic]);
    json.member("level", views::name_of(line.level)).member("name", line.name);
    json.member("file", line.file).member("line", line.line);
    json.member("text", line.text).member("size", line.text_size);
    json.member("cut_start", line.text_start > 0);
    json.member("cut_end", line.text_start + line.text.size() < line.text_size).end_object();
  }
  json.end_array().end_object();
  return out;
}

}  // namespace

std::span<const Route> log_routes() {
  static constexpr auto routes = std::to_array<Route>({{"POST", "/api/log", log}});
  return routes;
}

}  // namespace tailrace::server
