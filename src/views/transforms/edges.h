#pragma once

#include <deque>
#include <map>
#include <string>

#include "views/robot/description.h"
#include "views/transforms/bracket.h"
#include "views/transforms/sources.h"

namespace tailrace::views::transforms {

/// Where a frame is in its parent at one moment.
struct Placement {
  std::string parent;
  Result<Affine> parent_from_child = Affine();
};

/// What gives each frame of a recording its parent, as of a cursor, for the length of one request.
class Edges {
 public:
  /// `scope` must outlive it.
  Edges(cache::Scope& scope, std::string timeline, Time at)
      : scope_(scope), timeline_(std::move(timeline)), at_(at) {}

  Status read(const Sources& sources);

  bool empty() const { return published_.empty() && joints_.empty(); }
  std::vector<std::string> children() const;
  bool is_static(const std::string& child) const;
  /// At a stamp, or else at the cursor. Nothing for a root.
  std::optional<Placement> place(const std::string& child, std::optional<Time> stamp);

 private:
  using Strands = std::map<std::string, Strand, std::less<>>;

  /// A joint of a URDF, where no transform says the same.
  struct StandIn {
    const robot::Joint* joint = nullptr;
    bool is_reversed = false;  ///< It hangs the joint's parent link from its child link.
  };

  Status read_topic(cache::StoreId store, const std::string& topic, Strands& strands);
  Result<Samples> read_latched(Track& track, Time at);
  void add_stand_ins(const robot::Robot& robot);
  Result<Bracket> bracket(Strand& strand, std::optional<Time> stamp) const;
  Result<Pose> move_joint(const robot::Joint& joint, std::optional<Time> stamp);

  cache::Scope& scope_;
  const std::string timeline_;
  const Time at_;
  bool has_entities_ = false;
  std::deque<Track> tracks_;
  Strands published_;
  Strands joint_positions_;
  std::vector<std::shared_ptr<const robot::Description>> robots_;
  std::map<std::string, StandIn> joints_;  ///< By the frame that they place.
};

}  // namespace tailrace::views::transforms
