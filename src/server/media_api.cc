#include <algorithm>
#include <array>

#include "server/bundle.h"
#include "server/route.h"
#include "views/image.h"
#include "views/scene_meshes.h"
#include "views/tensor.h"
#include "views/video_asset.h"
#include "views/video_stream.h"

// The routes for images, meshes, tensors and video. docs/views.md describes them.
namespace tailrace::server {
namespace {

Bytes bytes_in(const auto& list) { return std::as_bytes(std::span(list)); }

/// The answer where no message shows.
std::string nothing(std::string_view name) {
  Bundle bundle;
  bundle.head().key(name).null();
  return bundle.finish();
}

Result<std::string> write_statistics(const views::View<views::Distributions>& view) {
  TR_ASSIGN(const auto statistics, view);
  if (!statistics) return R"({"stats":null})";
  std::string out;
  JsonWriter json(out);
  write_when(json.begin_object().key("stats").begin_object(), statistics->time);
  json.key("channels").begin_array();
  for (const views::Distribution& channel : statistics->channels) {
    json.begin_object().member("count", channel.count);
    for (const auto& [name, value] : {std::pair("min", channel.least),
                                      {"max", channel.greatest},
                                      {"mean", channel.mean},
                                      {"bin_width", channel.bin_width}}) {
      channel.count > 0 ? json.member(name, value) : json.key(name).null();
    }
    json.key("histogram").array(channel.histogram);
    json.end_object();
  }
  json.end_array().end_object().end_object();
  return out;
}

Result<std::string> image(const Call& call) {
  TR_ASSIGN(const views::MessageQuery message, call.message());
  constexpr auto color_models =
      std::to_array<std::string_view>({"mono", "mono_alpha", "rgb", "rgba"});
  TR_ASSIGN(const auto image, views::image(call.look.scope(), message));
  if (!image) return nothing("image");
  const views::Pixels& pixels = image->pixels;
  Bundle bundle;
  JsonWriter& json = bundle.head().key("image").begin_object();
  write_when(json, image->time);
  json.member("frame_id", image->frame_id).member("encoding", image->encoding);
  json.member("color_model", pixels.are_colors ? color_models.at(pixels.channels - 1) : "other");
  bundle.add("pixels", pixels.type, {pixels.height, pixels.width, pixels.channels}, pixels.data);
  json.end_object();
  return bundle.finish();
}

Result<std::string> image_stats(const Call& call) {
  TR_ASSIGN(const views::MessageQuery message, call.message());
  return write_statistics(views::image_statistics(call.look.scope(), message));
}

void write_mesh(Bundle& bundle, const views::Mesh& mesh) {
  JsonWriter& json = bundle.head().begin_object();
  const auto write_xyz = [&](std::string_view name, const auto& v) {
    json.key(name).array({v.x, v.y, v.z});
  };
  const Quaternion& turn = mesh.pose.orientation;
  write_xyz("position", mesh.pose.position);
  json.key("orientation").array({turn.x, turn.y, turn.z, turn.w});
  write_xyz("scale", mesh.scale);
  mesh.media_type.empty() ? json.key("media_type").null()
                          : json.member("media_type", mesh.media_type);
  if (mesh.bounds) {
    json.key("bounds").begin_object();
    write_xyz("min", mesh.bounds->least);
    write_xyz("max", mesh.bounds->greatest);
    json.end_object();
  } else {
    json.key("bounds").null();
  }
  const size_t count = mesh.positions.size();
  bundle.add("positions", ElementType::float32, {count, 3}, bytes_in(mesh.positions));
  bundle.add("normals", ElementType::float32, {count, 3}, bytes_in(mesh.normals));
  bundle.add("colors", ElementType::uint8, {count, 4}, bytes_in(mesh.colors));
  bundle.add("indices", ElementType::uint32, {mesh.indices.size() / 3, 3}, bytes_in(mesh.indices));
  json.end_object();
}

Result<std::string> mesh(const Call& call) {
  TR_ASSIGN(const views::MessageQuery message, call.message());
  std::optional<std::string> only;
  if (!call.body.lacks("entity")) {
    TR_ASSIGN(only, call.body.text("entity"));
  }
  TR_ASSIGN(const auto entities, views::scene_meshes(call.look.scope(), message, only));
  Bundle bundle;
  JsonWriter& json = bundle.head().key("entities").begin_array();
  for (const auto& [id, time, content] : entities) {
    write_when(json.begin_object().member("id", id), time);
    if (!content.ok()) {
      json.member("error", content.status().message()).end_object();
      continue;
    }
    json.key("error").null().member("frame_id", (*content)->frame_id).key("meshes").begin_array();
    for (const views::Mesh& each : (*content)->meshes) write_mesh(bundle, each);
    json.end_array().end_object();
  }
  json.end_array();
  return bundle.finish();
}

Result<views::SliceChoice> parse_choice(const RequestBody& body) {
  views::SliceChoice choice;
  if (!body.lacks("dimensions")) {
    TR_ASSIGN(choice.dimensions, body.path("dimensions"));
  }
  if (body.lacks("indices")) return choice;
  const Status wrong = invalid_argument("\"indices\" must be an array of integers");
  const Result<store::FieldPath> steps = body.path("indices");
  if (!steps.ok()) return wrong;
  for (const store::PathStep& step : *steps) {
    if (!std::holds_alternative<int64_t>(step)) return wrong;
    choice.indices.push_back(std::get<int64_t>(step));
  }
  return choice;
}

Result<std::string> tensor(const Call& call) {
  TR_ASSIGN(const views::MessageQuery message, call.message());
  TR_ASSIGN(const views::SliceChoice choice, parse_choice(call.body));
  TR_ASSIGN(const auto slice, views::tensor_slice(call.look.scope(), message, choice));
  if (!slice) return nothing("tensor");
  Bundle bundle;
  JsonWriter& json = bundle.head().key("tensor").begin_object();
  write_when(json, slice->time);
  json.key("shape").array(slice->shape);
  json.key("dimension_names").array(slice->dimension_names);
  json.key("dimensions").array(slice->dimensions);
  bundle.add("slice", slice->type, {slice->rows, slice->columns}, slice->data);
  json.end_object();
  return bundle.finish();
}

Result<std::string> tensor_stats(const Call& call) {
  TR_ASSIGN(const views::MessageQuery message, call.message());
  return write_statistics(views::tensor_statistics(call.look.scope(), message));
}

/// One member of each item, as `Value`.
template <typename Value, typename Item, typename Member>
std::vector<Value> column_of(const std::vector<Item>& items, Member Item::* member) {
  std::vector<Value> values(items.size());
  std::ranges::transform(items, values.begin(), member);
  return values;
}

Result<std::string> video_asset(const Call& call) {
  TR_ASSIGN(const views::MessageQuery message, call.message());
  TR_ASSIGN(const bool with_file, call.body.flag("file"));
  TR_ASSIGN(const auto index, views::video_index(call.look.scope(), message));
  if (!index) return nothing("video");
  std::optional<store::Latest> file;
  if (with_file) {
    TR_ASSIGN(file, views::video_file(call.look.scope(), message));
  }
  const auto& [codec, samples, frames] = index->mp4;
  const auto times = column_of<int64_t>(frames, &mp4::Frame::time_ns);
  const auto shown = column_of<uint32_t>(frames, &mp4::Frame::sample);
  const auto offsets = column_of<uint64_t>(samples, &mp4::Sample::offset);
  const auto sizes = column_of<uint32_t>(samples, &mp4::Sample::size);
  const auto keyframes = column_of<uint8_t>(samples, &mp4::Sample::is_keyframe);

  Bundle bundle;
  JsonWriter& json = bundle.head().key("video").begin_object();
  write_when(json, index->time);
  json.member("codec", codec.name).member("width", codec.width).member("height", codec.height);
  bundle.add("configuration", ElementType::uint8, {codec.configuration.size()},
             codec.configuration);
  bundle.add("frame_times", times);
  bundle.add("frame_samples", shown);
  bundle.add("sample_offsets", offsets);
  bundle.add("sample_sizes", sizes);
  bundle.add("sample_keyframes", ElementType::boolean, {keyframes.size()}, bytes_in(keyframes));
  if (file) {
    const Bytes data = (*file)["data"].bytes();
    bundle.add("file", ElementType::uint8, {data.size()}, data);
  }
  json.end_object();
  return bundle.finish();
}

Result<std::string> video_stream(const Call& call) {
  TR_ASSIGN(const views::MessageQuery message, call.message());
  std::optional<Time> after;
  if (!call.body.lacks("after")) {
    TR_ASSIGN(after, call.body.integer("after"));
  }
  TR_ASSIGN(const auto run, views::video_run(call.look.scope(), message));
  if (!run) return nothing("video");
  TR_ASSIGN(const auto frames, views::read_frames(call.look.scope(), message, *run, after));
  Bundle bundle;
  JsonWriter& json = bundle.head().key("video").begin_object();
  write_when(json, run->time);
  json.member("frame_id", run->frame_id).member("format", run->format);
  json.member("decodable", !run->frames.empty());
  json.member("starts_with_keyframe", frames.starts_with_keyframe);
  bundle.add("times", frames.times);
  bundle.add("sizes", frames.sizes);
  bundle.add("data", ElementType::uint8, {frames.data.size()}, to_bytes(frames.data));
  json.end_object();
  return bundle.finish();
}

}  // namespace

std::span<const Route> media_routes() {
  static constexpr auto routes = std::to_array<Route>({
      {"POST", "/api/image", image, binary_type},
      {"POST", "/api/image/stats", image_stats},
      {"POST", "/api/mesh", mesh, binary_type},
      {"POST", "/api/tensor", tensor, binary_type},
      {"POST", "/api/tensor/stats", tensor_stats},
      {"POST", "/api/video/asset", video_asset, binary_type},
      {"POST", "/api/video/stream", video_stream, binary_type},
  });
  return routes;
}

}  // namespace tailrace::server
