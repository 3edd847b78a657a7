#include <array>

#include "server/route.h"
#include "views/transforms/transforms.h"

// The route for the tree of frames. docs/transforms.md describes it.
namespace tailrace::server {
namespace {

using views::transforms::Affine;
using views::transforms::TreeQuery;

Result<TreeQuery> parse_query(const RequestBody& body) {
  TreeQuery query;
  TR_ASSIGN(query.recording, body.text("recording", ""));
  TR_ASSIGN(query.timeline, body.text("timeline", log_time_timeline));
  TR_ASSIGN(query.at, body.integer("at", max_time));
  TR_ASSIGN(query.fixed_frame, body.text("fixed_frame", ""));
  TR_ASSIGN(const auto lookups, body.objects("lookups", views::transforms::most_lookups));
  for (const RequestBody& each : lookups) {
    views::transforms::Lookup& lookup = query.lookups.emplace_back();
    TR_ASSIGN(lookup.frame, each.text("frame"));
    if (each.lacks("stamp")) continue;
    TR_ASSIGN(lookup.stamp, each.integer("stamp"));
  }
  return query;
}

void write_matrix(JsonWriter& json, const Result<Affine>& map) {
  if (!map.ok()) {
    json.key("matrix").null().member("error", map.status().message());
    return;
  }
  json.key("matrix").array(map->matrix()).key("error").null();
}

Result<std::string> transforms(const Call& call) {
  TR_ASSIGN(const TreeQuery query, parse_query(call.body));
  TR_ASSIGN(const auto tree, views::transforms::tree(call.look.scope(), query));
  std::string out;
  JsonWriter json(out);
  json.begin_object().member("fixed_frame", tree.fixed_frame);
  json.key("frames").begin_array();
  for (const views::transforms::Frame& frame : tree.frames) {
    json.begin_object().member("name", frame.name).member("parent", frame.parent);
    write_matrix(json.member("static", frame.is_static), frame.fixed_from_frame);
    json.end_object();
  }
  json.end_array().key("lookups").begin_array();
  for (const Result<Affine>& lookup : tree.lookups) {
    write_matrix(json.begin_object(), lookup);
    json.end_object();
  }
  json.end_array().end_object();
  return out;
}

}  // namespace

std::span<const Route> transforms_routes() {
  static constexpr auto routes = std::to_array<Route>({{"POST", "/api/transforms", transforms}});
  return routes;
}

}  // namespace tailrace::server
