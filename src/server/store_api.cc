#include <array>

#include "engine/json_output.h"
#include "server/route.h"
#include "views/recording.h"
#include "views/timelines.h"

// The routes about what the store holds, rather than about its rows.
namespace tailrace::server {
namespace {

constexpr std::chrono::seconds longest_poll{20};

/// The members that DropOptions and HistogramOptions share.
Status read_selection(const RequestBody& body, auto& options) {
  TR_ASSIGN(options.recording, body.text("recording", ""));
  TR_ASSIGN(options.topic, body.text("topic", ""));
  TR_ASSIGN(options.recursive, body.flag("recursive"));
  TR_ASSIGN(options.timeline, body.text("timeline", log_time_timeline));
  for (const auto& [key, time] : {std::pair("start", &options.start), {"end", &options.end}}) {
    if (body.lacks(key)) continue;
    TR_ASSIGN(*time, body.integer(key));
  }
  return {};
}

Result<std::string> state(const Call& call) {
  const Request& request = call.request;
  const std::string start = "after=" + call.site.version_prefix;
  if (request.query.starts_with(start)) {
    if (const auto known =
            parse_integer<uint64_t>(std::string_view(request.query).substr(start.size()))) {
      call.site.engine.wait_for_change(*known, longest_poll, request.stop);
    }
  }
  const engine::Overview overview = call.site.engine.overview();
  std::string out;
  JsonWriter json(out);
  json.begin_object().member("version", concat(call.site.version_prefix, overview.version));
  engine::write_members(json, overview, engine::TimesAs::strings);
  json.end_object();
  return out;
}

Result<std::string> histogram(const Call& call) {
  const RequestBody& body = call.body;
  HistogramOptions options;
  TR_TRY(read_selection(body, options));
  TR_ASSIGN(options.buckets, body.integer("buckets", options.buckets));
  TR_ASSIGN(options.exact, body.flag("exact"));
  TR_ASSIGN(const Histogram histogram, call.site.engine.histogram(options, call.request.stop));

  std::string out;
  JsonWriter json(out);
  json.begin_object()
      .member("start", concat(histogram.start))
      .member("width", concat(histogram.width));
  json.member("exact", histogram.is_exact).key("counts").array(histogram.counts).end_object();
  return out;
}

Result<std::string> timelines(const Call& call) {
  TR_ASSIGN(const std::string recording, call.body.text("recording"));
  TR_ASSIGN(const cache::StoreId store, views::find_recording(call.look.scope(), recording));
  TR_ASSIGN(const auto names, views::built_in_timelines_of(call.look.scope(), store));
  std::string out;
  JsonWriter json(out);
  json.begin_object().key("built_in").array(names);

  views::TimelineEnds ends;
  if (!call.body.lacks("timeline")) {
    TR_ASSIGN(const std::string timeline, call.body.text("timeline"));
    TR_ASSIGN(ends, views::timeline_ends(call.look.scope(), store, timeline));
  }
  if (ends.now) {
    json.key("ends").begin_object().member("start", concat(ends.times.min));
    json.member("end", concat(ends.times.max)).member("now", concat(*ends.now)).end_object();
  } else {
    json.key("ends").null();
  }
  json.end_object();
  return out;
}

Result<std::string> drop(const Call& call) {
  const RequestBody& body = call.body;
  DropOptions options;
  TR_TRY(read_selection(body, options));
  TR_ASSIGN(const uint64_t rows, call.site.engine.drop(options));
  std::string out;
  JsonWriter(out).begin_object().member("rows", rows).end_object();
  return out;
}

}  // namespace

std::span<const Route> store_routes() {
  static constexpr auto routes = std::to_array<Route>({
      {"GET", "/api/state", state},
      {"POST", "/api/histogram", histogram},
      {"POST", "/api/timelines", timelines},
      {"POST", "/api/drop", drop, json_type, Route::Push::never},
  });
  return routes;
}

}  // namespace tailrace::server
