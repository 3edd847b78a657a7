#include "views/scene/scene.h"

#include <algorithm>
#include <map>

#include "store/keys.h"
#include "views/cells.h"
#include "views/keyed_topic.h"
#include "views/robot/description.h"
#include "views/robot/links.h"
#include "views/scene/readers.h"

namespace tailrace::views::scene {
namespace {

using columns::Cell;

/// Null unless each message of that type stands alone.
MessageReader* find_reader(std::string_view schema_name) {
  static const std::map<store::TypeName, MessageReader*> readers = {
      {{"sensor", "PointCloud2"}, read_point_cloud2},
      {{"sensor", "PointCloud"}, read_point_cloud1},
      {{"sensor", "LaserScan"}, read_ros_scan},
      {{"sensor", "CameraInfo"}, read_camera},
      {{"geometry", "PoseStamped"}, read_one_pose},
      {{"geometry", "PoseWithCovarianceStamped"}, read_one_pose},
      {{"geometry", "PoseArray"}, read_pose_list},
      {{"geometry", "PointStamped"}, read_point},
      {{"geometry", "PolygonStamped"}, read_polygon},
      {{"nav", "Odometry"}, read_one_pose},
      {{"nav", "Path"}, read_path},
      {{"nav", "OccupancyGrid"}, read_occupancy_grid},
      {{"foxglove", "PointCloud"}, read_foxglove_cloud},
      {{"foxglove", "LaserScan"}, read_foxglove_scan},
      {{"foxglove", "PoseInFrame"}, read_one_pose},
      {{"foxglove", "PosesInFrame"}, read_pose_list},
      {{"foxglove", "Grid"}, read_foxglove_grid},
      {{"foxglove", "CameraCalibration"}, read_camera},
  };
  const auto found = readers.find(store::split_type_name(schema_name));
  return found == readers.end() ? nullptr : found->second;
}

bool is_keyed(const store::ChannelPtr& channel) {
  const store::KnownType type = store::known_type(channel->schema_name);
  return type == store::KnownType::marker || type == store::KnownType::scene;
}

bool stands_alone(const store::ChannelPtr& channel) {
  return find_reader(channel->schema_name) != nullptr;
}

/// With the frame and stamp of a message, a marker or an entity.
Item locate(const auto& source, std::string id, std::optional<Time> time) {
  const Cell header = source["header"];
  Item item{std::move(id), time,
            (header.is_null() ? source["frame_id"] : header["frame_id"]).text()};
  if (item.frame_id.starts_with('/')) item.frame_id.erase(0, 1);
  if (time && !is_set(source["frame_locked"])) {
    item.stamp = read_stamp(header.is_null() ? source["timestamp"] : header["stamp"]);
    if (item.stamp == 0) item.stamp.reset();  // ROS takes it as "the latest".
  }
  return item;
}

Status add_message(cache::Scope& scope, const SceneQuery& query, Items& items) {
  const auto read = [&](cache::Scope& inner, const store::Latest& message) -> Result<KeptItem> {
    MessageReader* const reader = find_reader(message.channel->schema_name);
    if (!reader) return KeptItem();
    const Status decoded = check_decoded(message);
    Result<Shapes> shapes =
        decoded.ok() ? reader(message, {inner, query.room, query.color_by}) : decoded;
    KeptItem kept{locate(message, "", message.time)};
    kept.item.drawing = share_unless_failed(inner, to_drawing(std::move(shapes), query.room));
    return kept;
  };
  TR_ASSIGN(const auto kept,
            scope.resolve_latest<KeptItem>({"scene_message", query.color_by}, query.store,
                                           {query.topic, query.timeline, query.at}, read));
  if (!kept || !kept->has_drawing()) return {};
  Item item = kept->item;
  // One topic may have been given both clouds and scene entities, one of which has no id.
  while (std::ranges::count(items, item.id, &Item::id) > 0) item.id += '#';
  items.push_back(std::move(item));
  return {};
}

Status add_keyed(cache::Scope& scope, const SceneQuery& query, Items& items) {
  // A message that cannot be decoded changes no key, and the source reports it.
  KeyedTopic topic(query, {"scene_listing", [](const store::Latest&) { return Status(); },
                           [](const Cell& value) { return !value["id"].is_null(); }});
  TR_ASSIGN(const auto listing, topic.list(scope));
  if (!listing) return {};
  size_t room = query.room;
  for (const KeyListing::Entry& entry : listing->entries) {
    if (!listing->is_alive(entry, query.at)) continue;
    const auto read = [&](cache::Scope& inner, const Cell& value) -> Result<KeptItem> {
      const auto reader = value["ns"].is_null() ? read_scene_entity : read_marker;
      KeptItem kept{locate(value, entry.key, entry.time)};
      kept.item.drawing =
          share_unless_failed(inner, to_drawing(reader(value, {inner, room}), room));
      return kept;
    };
    TR_ASSIGN(const auto kept, topic.resolve<KeptItem>(scope, "scene_item", *listing, entry, read));
    TR_TRY(scope.check_running());
    room -= std::min(room, kept->bytes());
    items.push_back(kept->item);
  }
  return {};
}

}  // namespace

Result<Items> items(cache::Scope& scope, const SceneQuery& query) {
  if (is_rerun_entity(scope, query)) return rerun_items(scope, query);
  const std::vector<store::ChannelPtr>& channels = channels_of(scope, query);
  const bool has_keys = std::ranges::any_of(channels, is_keyed);
  const bool has_messages = std::ranges::any_of(channels, stands_alone);
  if (!has_keys && !has_messages) {
    if (robot::is_description(query.topic)) return robot::link_items(scope, query);
    const std::string schema = channels.empty() ? "" : channels.front()->schema_name;
    return unsupported(schema.empty() ? "a message with no schema" : printable(schema),
                       " is not a type that is drawn in 3D");
  }
  Items found;
  if (has_keys) TR_TRY(add_keyed(scope, query, found));
  if (has_messages) TR_TRY(add_message(scope, query, found));
  return found;
}

}  // namespace tailrace::views::scene
