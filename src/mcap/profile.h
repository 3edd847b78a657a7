#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"
#include "mcap/records.h"
#include "tailrace/recording_info.h"
#include "tailrace/status.h"

/// The channel metadata and metadata records of the `tailrace` profile. docs/mcap-profile.md is
/// the specification, and stored files depend on every name here.
namespace tailrace::mcap {

inline constexpr std::string_view profile_name = "tailrace";
inline constexpr uint32_t profile_version = 1;

inline constexpr std::string_view runs_topic = "/tailrace/runs";
inline constexpr std::string_view clears_topic = "/tailrace/clears";
inline constexpr std::string_view drops_topic = "/tailrace/drops";
/// Topics and metadata keys that start with these belong to the profile.
inline constexpr std::string_view reserved_topic_prefix = "/tailrace/";
inline constexpr std::string_view reserved_key_prefix = "tailrace.";

/// Leaves the keys that are the user's.
inline void erase_reserved_keys(KeyValues& metadata) {
  std::erase_if(metadata,
                [](const auto& entry) { return entry.first.starts_with(reserved_key_prefix); });
}

/// In a recording's metadata: the name that the SDK gave this file of a rotating folder.
inline constexpr std::string_view series_file_key = "file";
/// In a recording's metadata: the path of its crash journal, from this file's folder.
inline constexpr std::string_view journal_key = "journal";

enum class Role {
  temporal,
  static_rows,
  clears,
  runs,  ///< The side channel: see runs.h.
};

/// What of a channel's past a later file or a clip has to carry. Static channels need none.
struct Carry {
  uint32_t latch = 0;  ///< How many of the last messages, for each key.
  bool video = false;  ///< All from the last message whose key is `keyframe_key`.
  std::optional<Time> max_age;

  bool operator==(const Carry&) const = default;
};

inline constexpr uint64_t keyframe_key = 1;

/// FNV-1a, which is the same on every machine and in every release.
constexpr uint64_t stable_hash(std::string_view text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
}

/// What the profile stores for a message's key: 0 for an empty one.
constexpr uint64_t hash_key(std::string_view key) { return key.empty() ? 0 : stable_hash(key); }

/// Whose a channel is, and what it carries.
struct ChannelTag {
  std::string recording;
  uint64_t writer = 0;
  uint32_t number = 0;  ///< The writer's own, which stays as files rotate and ids are remapped.
  Role role = Role::temporal;
  bool copy = false;
  Carry carry;
  bool adopted = false;  ///< It holds another program's messages: see Adoption.
};

void write_tag(const ChannelTag& tag, KeyValues& metadata);
/// Nothing for another program's channel. Fails on a later version, or a malformed tag.
Result<std::optional<ChannelTag>> read_tag(const KeyValues& metadata);

/// `unique` keeps the record's name apart from other files', which a stock merge demands.
Metadata to_metadata(const RecordingInfo& recording, uint64_t unique);
/// Nothing for any other metadata record.
std::optional<RecordingInfo> read_recording_info(const Metadata& metadata);

}  // namespace tailrace::mcap
