#include "source/rrd/components.h"

#include <arrow/type.h>
#include <arrow/util/key_value_metadata.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/utf8.h"

namespace tailrace::source::rrd {
namespace {

/// All their components are single. Adding one would change the type of released columns.
constexpr auto single_archetypes = std::to_array<std::string_view>({"AnnotationContext",
                                                                    "Asset3D",
                                                                    "AssetAudio",
                                                                    "AssetVideo",
                                                                    "BarChart",
                                                                    "CoordinateFrame",
                                                                    "DepthImage",
                                                                    "EncodedDepthImage",
                                                                    "EncodedImage",
                                                                    "Image",
                                                                    "Pinhole",
                                                                    "RecordingInfo",
                                                                    "SegmentationImage",
                                                                    "Tensor",
                                                                    "TextDocument",
                                                                    "TextLog",
                                                                    "Transform3D",
                                                                    "TransformAxes3D",
                                                                    "VideoFrameReference",
                                                                    "VideoStream",
                                                                    "ViewCoordinates"});

constexpr auto renamed = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"CoordinateFrame:frame_id", "CoordinateFrame:frame"},
    {"RecordingProperties:name", recording_name_component},
    {"RecordingProperties:start_time", "RecordingInfo:start_time"},
    {"Transform3D:axis_length", "TransformAxes3D:axis_length"},
    {"rerun.components.ClearIsRecursive", clear_component},
});

std::string value_of(const arrow::KeyValueMetadata* metadata, const std::string& key) {
  const int index = metadata ? metadata->FindKey(key) : -1;
  return index < 0 ? "" : valid_utf8(metadata->value(index));
}

/// In 0.23, the key "component" holds the type, and the name is in two parts.
std::string spell_component(const arrow::Field& field) {
  constexpr std::string_view built_in = "rerun.archetypes.";
  const arrow::KeyValueMetadata* metadata = field.metadata().get();
  if (const std::string member = value_of(metadata, "rerun.archetype_field"); !member.empty()) {
    std::string archetype = value_of(metadata, "rerun.archetype");
    if (archetype.starts_with(built_in)) archetype.erase(0, built_in.size());
    return archetype.empty() ? member : concat(archetype, ':', member);
  }
  const std::string component = rerun_metadata(metadata, "component");
  return component.empty() ? valid_utf8(field.name()) : component;
}

}  // namespace

std::string rerun_metadata(const arrow::KeyValueMetadata* metadata, std::string_view key) {
  const std::string value = value_of(metadata, concat("rerun:", key));
  return value.empty() ? value_of(metadata, concat("rerun.", key)) : value;
}

std::string entity_of(const arrow::Schema& schema) {
  const std::string path = rerun_metadata(schema.metadata().get(), "entity_path");
  if (path == "/__properties/recording") return std::string(properties_entity);
  return path.empty() || path.starts_with('/') ? path : '/' + path;
}

std::string component_of(const arrow::Field& field) {
  std::string name = spell_component(field);
  if (name.starts_with("rerun.components.") && name.ends_with("Indicator")) return "";
  for (const auto& [before, now] : renamed) {
    if (name == before) return std::string(now);
  }
  return name;
}

std::string_view archetype_of(std::string_view component) {
  const size_t colon = component.rfind(':');
  return component.substr(0, colon == std::string_view::npos ? 0 : colon);
}

bool is_single(std::string_view component) {
  return std::ranges::count(single_archetypes, archetype_of(component)) > 0;
}

}  // namespace tailrace::source::rrd
