#pragma once

#include <arrow/type_fwd.h>

#include <string>
#include <string_view>

/// What the columns of a chunk are called, alike in every version of Rerun.
namespace tailrace::source::rrd {

inline constexpr std::string_view clear_component = "Clear:is_recursive";
inline constexpr std::string_view scalars_component = "Scalars:scalars";
inline constexpr std::string_view recording_name_component = "RecordingInfo:name";
inline constexpr std::string_view properties_entity = "/__properties";

/// The value of "rerun:<key>", which 0.23 spells "rerun.<key>". Empty if there is none.
std::string rerun_metadata(const arrow::KeyValueMetadata* metadata, std::string_view key);

/// Empty if the schema names none.
std::string entity_of(const arrow::Schema& schema);

/// As the newest Rerun calls it, such as "Points3D:positions". Empty for an indicator, which old
/// versions add to each archetype and which holds nothing.
std::string component_of(const arrow::Field& field);

/// "Points3D" for "Points3D:positions". Empty if the name has none.
std::string_view archetype_of(std::string_view component);

/// Whether Rerun defines the component as one value, not as a batch.
bool is_single(std::string_view component);

}  // namespace tailrace::source::rrd
