#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "mcap/row.h"
#include "source/stored_message.h"

namespace tailrace::engine::merging {

/// Turns messages into bytes that outlive their block, and those into rows to write. The bytes
/// point into the packer and to their channel, so they mean nothing outside this process.
class RowPacker {
 public:
  // Each result is valid until the next call of the same function.
  Bytes pack(const source::StoredMessage& message, const mcap::ChannelSpec& channel);
  mcap::Row unpack(Bytes packed);

 private:
  /// What the rows of a run share.
  struct Shape {
    std::vector<std::pair<std::string, TimelineKind>> timelines;
    std::optional<std::vector<std::string>> fields;

    auto operator<=>(const Shape&) const = default;
  };
  struct Head;

  const Shape* shape_of(const mcap::Run* run);

  std::set<Shape> shapes_;
  Buffer packed_;
  std::vector<TimelineValue> timelines_;
  mcap::Adoption adoption_;
};

}  // namespace tailrace::engine::merging
