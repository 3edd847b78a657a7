#include <array>
#include <deque>

#include "server/bundle.h"
#include "server/route.h"
#include "server/row_source.h"
#include "views/fix.h"
#include "views/track.h"

// The routes for GPS tracks. docs/views.md describes them.
namespace tailrace::server {
namespace {

constexpr size_t max_topics = 16;

Result<std::optional<views::TrackQuery::Focus>> read_focus(const RequestBody& body) {
  std::optional<views::TrackQuery::Focus> focus;
  if (body.lacks("latitude") && body.lacks("longitude") && body.lacks("radius") &&
      body.lacks("tolerance")) {
    return focus;
  }
  focus.emplace();
  TR_ASSIGN(focus->centre.latitude, body.number("latitude"));
  TR_ASSIGN(focus->centre.longitude, body.number("longitude"));
  TR_ASSIGN(focus->radius, body.number("radius"));
  TR_ASSIGN(focus->tolerance, body.number("tolerance"));
  return focus;
}

struct Arrays {
  std::vector<Time> times;
  std::vector<double> latitudes;
  std::vector<double> longitudes;
  std::vector<uint8_t> breaks;
};

Result<std::string> track(const Call& call) {
  TR_ASSIGN(const views::RowSource source, read_source(call, max_topics));
  TR_ASSIGN(const auto focus, read_focus(call.body));
  std::deque<Arrays> borrowed;
  Bundle bundle;
  JsonWriter& json = bundle.head().key("tracks").begin_array();
  for (const std::string& topic : source.topics) {
    TR_ASSIGN(const views::Track found,
              views::track(call.look.scope(),
                           {source.store, topic, source.timeline, focus, call.look.room()}));
    Arrays& arrays = borrowed.emplace_back();
    for (const views::TrackPoint& point : found.line.points) {
      const views::Place place = views::place_of(point.spot);
      arrays.breaks.push_back(point.is_after_break || arrays.times.empty() ? 1 : 0);
      arrays.times.push_back(point.time);
      arrays.latitudes.push_back(place.latitude);
      arrays.longitudes.push_back(place.longitude);
    }
    json.begin_object().member("fixes", found.fixes).member("static", found.is_static);
    json.member("error", found.line.error);
    write_gone(json, found.collected);
    bundle.add("times", arrays.times);
    bundle.add("latitudes", arrays.latitudes);
    bundle.add("longitudes", arrays.longitudes);
    bundle.add("breaks", arrays.breaks);
    json.end_object();
  }
  json.end_array();
  return bundle.finish();
}

void write_fix(JsonWriter& json, const views::Fix& fix) {
  write_when(json.begin_object(), fix.time);
  json.member("latitude", fix.place ? std::optional(fix.place->latitude) : std::nullopt);
  json.member("longitude",
              fix.place ? std::optional(std::remainder(fix.place->longitude, 360)) : std::nullopt);
  json.member("altitude", fix.altitude);
  json.member("accuracy", fix.accuracy);
  json.end_object();
}

Result<std::string> fixes(const Call& call) {
  TR_ASSIGN(const views::RowSource source, read_source(call, max_topics));
  TR_ASSIGN(const Time at, call.body.integer("at", max_time));
  std::string out;
  JsonWriter json(out);
  json.begin_object().key("fixes").begin_array();
  for (const std::string& topic : source.topics) {
    const auto fix = views::fix(call.look.scope(), {source.store, topic, source.timeline, at});
    const StatusCode code = fix.status().code();
    // One topic's lost message does not hide the others' fixes.
    if (code == StatusCode::collected || code == StatusCode::damaged) {
      json.begin_object().member("error", fix.status().message());
      json.member("gone", code == StatusCode::collected).end_object();
      continue;
    }
    TR_TRY(fix.status());
    if (*fix) {
      write_fix(json, **fix);
    } else {
      json.null();
    }
  }
  json.end_array().end_object();
  return out;
}

}  // namespace

std::span<const Route> gps_routes() {
  static constexpr auto routes = std::to_array<Route>({
      {"POST", "/api/gps/track", track, binary_type},
      {"POST", "/api/gps/fix", fixes},
  });
  return routes;
}

}  // namespace tailrace::server
