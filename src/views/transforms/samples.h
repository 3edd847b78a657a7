#pragma once

#include <optional>
#include <span>
#include <string>
#include <variant>

#include "store/chunk.h"
#include "views/transforms/affine.h"

namespace tailrace::views::transforms {

/// Orders the samples of a topic on one timeline.
struct Position {
  store::Rank rank;
  int64_t item = 0;  ///< In its message.

  static Position before(Time time) { return {{time, {min_time, 0, 0}}, -1}; }
  static Position after(Time time) {
    return {{time, {max_time, UINT64_MAX, UINT64_MAX}}, INT64_MAX};
  }

  Time time() const { return rank.time; }
  auto operator<=>(const Position&) const = default;
};

/// What one message says of one frame, or of one joint.
struct Sample {
  /// What is wrong with it, as a literal that can follow "it has".
  using Fault = std::string_view;

  std::string name;  ///< Of the child frame, or of the joint.
  std::string parent;
  /// Parent from child, as a Pose or as Rerun's Affine; or a joint's position.
  std::variant<Fault, Pose, Affine, double> value;
  std::optional<Time> stamp;  ///< Its own.
  Position position;
  std::string_view field;  ///< A literal: one that its row writes.
};

enum class Format : uint8_t { none, transform, transform_list, rerun, joint_state };

Format format_of(const store::Channel& channel);

/// Those that its samples are read from.
std::span<const std::string_view> fields_of(Format format);

/// Without the slash that ROS 1's names may start with, which tf2 ignores.
std::string_view ros_frame(std::string_view name);
/// The frame of the entity /a, which Rerun calls "tf#/a", is "/a".
std::string_view rerun_frame(std::string_view name);
/// The entity above a Rerun entity. Nothing for the root.
std::optional<std::string_view> parent_path(std::string_view path);

/// One of a chunk's rows.
struct RowRef {
  uint32_t index = 0;
  const store::FieldNames* written = nullptr;  ///< Null for a whole row.
};

/// Reads the samples in one chunk's rows. Telling them by name costs little, decoding one more.
class SampleReader {
 public:
  static Result<SampleReader> open(const store::Chunk& chunk);

  int64_t count(RowRef row) const;
  /// Empty if that item is no sample. Valid as long as this reader.
  std::string_view name(uint32_t row, int64_t item) const;
  Sample read(RowRef row, const Position& position) const;
  /// Of samples in a row.
  int64_t mean_count() const;

 private:
  /// The first of `fields_` that the row writes. Empty if none.
  std::string_view written_field(RowRef row) const;
  Sample read_rerun(uint32_t row) const;

  Format format_ = Format::none;
  store::ChannelPtr channel_;
  std::vector<std::string_view> fields_;
  Column messages_;                          ///< Structs of `fields_`.
  const arrow::ArrayData* lists_ = nullptr;  ///< Null if each row is one sample.
  const arrow::ArrayData* names_ = nullptr;
  int64_t names_offset_ = 0;
};

}  // namespace tailrace::views::transforms
