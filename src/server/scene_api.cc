#include <array>
#include <ranges>
#include <set>

#include "server/bundle.h"
#include "server/route.h"
#include "views/scene/describe.h"

// The route for what a 3D panel draws. docs/scenes.md describes it.
namespace tailrace::server {
namespace {

namespace scene = views::scene;

class BundledShape : public scene::ShapeWriter {
 public:
  explicit BundledShape(Bundle& bundle) : bundle_(bundle), json_(bundle.head()) {}

  void flag(std::string_view name, bool value) override { json_.member(name, value); }
  void number(std::string_view name, double value) override { json_.member(name, value); }
  void numbers(std::string_view name, std::initializer_list<double> values) override {
    json_.key(name).array(values);
  }
  void text(std::string_view name, std::string_view value) override { json_.member(name, value); }
  void texts(std::string_view name, std::span<const std::string> values) override {
    json_.key(name).array(values);
  }
  void array(std::string_view name, ElementType type, std::initializer_list<uint64_t> extents,
             Bytes data) override {
    bundle_.add(name, type, extents, data);
  }

 private:
  Bundle& bundle_;
  JsonWriter& json_;
};

using Revisions = std::set<std::string, std::less<>>;

Revisions split_revisions(std::string_view list) {
  Revisions revisions;
  for (const auto part : std::views::split(list, ',')) revisions.emplace(part.begin(), part.end());
  return revisions;
}

/// Leaves out the shapes of a revision that the client has.
void write_item(Bundle& bundle, const scene::Item& item, const Revisions& known) {
  JsonWriter& json = bundle.head().begin_object().member("id", item.id);
  write_when(json, item.time);
  write_time(json.member("frame_id", item.frame_id), "stamp", item.stamp);
  if (!item.drawing.ok()) {
    json.member("revision", "").member("error", item.drawing.status().message());
    json.key("shapes").begin_array().end_array().end_object();
    return;
  }
  const scene::Drawing& drawing = **item.drawing;
  json.member("revision", drawing.revision()).key("error").null().key("shapes");
  if (known.contains(drawing.revision())) {
    json.null().end_object();
    return;
  }
  json.begin_array();
  BundledShape writer(bundle);
  for (const scene::Shape& shape : drawing.shapes()) {
    json.begin_object();
    describe(shape, writer);
    json.end_object();
  }
  json.end_array().end_object();
}

Result<std::string> scene_items(const Call& call) {
  TR_ASSIGN(const views::MessageQuery message, call.message());
  TR_ASSIGN(const std::string color_by, call.body.text("color_by", ""));
  TR_ASSIGN(const std::string listed, call.body.text("known", ""));
  TR_ASSIGN(const scene::Items items, scene::items(call.look.scope(), {message, color_by}));
  const Revisions known = split_revisions(listed);
  Bundle bundle;
  bundle.head().key("items").begin_array();
  for (const scene::Item& item : items) write_item(bundle, item, known);
  bundle.head().end_array();
  return bundle.finish();
}

}  // namespace

std::span<const Route> scene_routes() {
  static constexpr auto routes = std::to_array<Route>({
      {"POST", "/api/scene", scene_items, binary_type},
  });
  return routes;
}

}  // namespace tailrace::server
