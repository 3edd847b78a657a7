#include "views/transforms/edges.h"

#include <algorithm>
#include <ranges>

#include "views/transforms/last_samples.h"

namespace tailrace::views::transforms {
namespace {

bool is_latched(const Track& track) {
  return track.topic().ends_with("tf_static") ||
         std::ranges::any_of(track.content().channels,
                             [](const store::ChannelPtr& channel) { return channel->latch > 0; });
}

Status check_sound(const Bracket& bracket, std::string_view kind) {
  const auto* fault = std::get_if<Sample::Fault>(&bracket.before.value);
  if (fault == nullptr) return {};
  return damaged(kind, " \"", printable(bracket.before.name), "\" has ", *fault);
}

/// Null unless there is a later value to move towards. A faulty one does no harm until its time.
template <typename T>
const T* later_value(const Bracket& bracket) {
  const bool moves =
      bracket.after && bracket.fraction > 0 && bracket.after->parent == bracket.before.parent;
  return moves ? std::get_if<T>(&bracket.after->value) : nullptr;
}

Result<Affine> blend(const Bracket& bracket) {
  TR_TRY(check_sound(bracket, "the transform of"));
  if (const auto* affine = std::get_if<Affine>(&bracket.before.value)) return *affine;
  const Pose& from = std::get<Pose>(bracket.before.value);
  const Pose* to = later_value<Pose>(bracket);
  return Affine::of(to ? interpolate(from, *to, bracket.fraction) : from);
}

}  // namespace

Status Edges::read(const Sources& sources) {
  has_entities_ = sources.has_entities;
  for (const std::string& topic : sources.transforms)
    TR_TRY(read_topic(sources.store, topic, published_));
  std::erase_if(published_, [](const auto& entry) {
    const Sample& sample = entry.second.last();
    return sample.parent.empty() || std::holds_alternative<double>(sample.value);
  });

  for (const std::string& topic : sources.descriptions) {
    // The robot's own items tell what is wrong with it.
    const auto found = robot::find_description(scope_, {sources.store, topic, timeline_, at_});
    TR_TRY(scope_.check_running());
    if (!found.ok() || !*found || !(*found)->robot.ok()) continue;
    add_stand_ins(*robots_.emplace_back(*found)->robot);
  }
  if (std::ranges::all_of(joints_, [&](const auto& entry) { return is_static(entry.first); }))
    return {};
  for (const std::string& topic : sources.joint_states)
    TR_TRY(read_topic(sources.store, topic, joint_positions_));
  return {};
}

Status Edges::read_topic(cache::StoreId store, const std::string& topic, Strands& strands) {
  // A list of transforms has no stamp of its own, and so is not on that timeline.
  const bool is_by_stamp = timeline_ == header_stamp_timeline;
  Track& track = tracks_.emplace_back(scope_, store, topic,
                                      is_by_stamp ? std::string(log_time_timeline) : timeline_);
  const Time at = is_by_stamp ? max_time : at_;
  // One publisher's latch does not stop the others' frames from moving.
  const bool is_moving = !is_latched(track) || topic.ends_with("/tf");
  TR_ASSIGN(Samples samples, is_latched(track) ? read_latched(track, at) : last_samples(track, at));
  for (auto& [name, sample] : samples) {
    const bool holds = !is_moving || sample.position.time() == min_time;
    Strand strand(holds ? nullptr : &track, std::move(sample), at);
    const auto [known, is_new] = strands.try_emplace(name, strand);
    // Two robots with the same names would otherwise take turns.
    const bool are_rivals = !holds && !known->second.is_static() && topic.ends_with("/tf") &&
                            known->second.track()->topic().ends_with("/tf");
    if (!is_new && !are_rivals && known->second.last().position < strand.last().position)
      known->second = std::move(strand);
  }
  return {};
}

Result<Samples> Edges::read_latched(Track& track, Time at) {
  Result<Samples> samples = last_samples(track, at);
  if (samples.status().code() == StatusCode::collected) samples = Samples();
  TR_TRY(samples.status());
  if (!track.content().statics.chunks().empty()) return samples;

  // A frame that comes after the cursor was there all along, as was one off this timeline.
  Samples others;
  if (at < max_time) {
    TR_ASSIGN(others,
              track.outermost({at + 1, track.reach(at + 1, Direction::later)}, Direction::earlier));
  }
  if (at < max_time || track.timeline() != log_time_timeline) {
    Track whole(scope_, track.store(), track.topic(), std::string(log_time_timeline));
    TR_ASSIGN(Samples last, last_samples(whole, max_time));
    others.merge(last);
  }
  for (auto& [name, sample] : others) sample.position = Position::before(min_time);
  samples->merge(others);
  return samples;
}

void Edges::add_stand_ins(const robot::Robot& robot) {
  std::set<std::string_view> known;
  for (const auto& [child, strand] : published_) known.insert({child, strand.last().parent});
  std::map<std::string_view, const robot::Joint*> joint_above;
  for (const robot::Joint& joint : robot.joints) joint_above.emplace(joint.child, &joint);

  // Odometry may place a link below the root, such as base_link under base_footprint.
  std::set<const robot::Joint*> reversed;
  for (const auto& [child, strand] : published_) {
    for (auto above = joint_above.find(child); above != joint_above.end();) {
      const robot::Joint* joint = above->second;
      if (known.contains(joint->parent) || !joints_.try_emplace(joint->parent, joint, true).second)
        break;
      reversed.insert(joint);
      above = joint_above.find(joint->parent);
    }
  }
  for (const auto& [child, joint] : joint_above) {
    if (!published_.contains(child) && !reversed.contains(joint))
      joints_.try_emplace(joint->child, joint);
  }
}

std::vector<std::string> Edges::children() const {
  std::vector<std::string> names;
  std::ranges::copy(std::views::keys(published_), std::back_inserter(names));
  std::ranges::copy(std::views::keys(joints_), std::back_inserter(names));
  return names;
}

bool Edges::is_static(const std::string& child) const {
  if (const auto found = published_.find(child); found != published_.end())
    return found->second.is_static();
  const auto found = joints_.find(child);
  return found == joints_.end() || found->second.joint->motion == robot::Motion::none;
}

Result<Bracket> Edges::bracket(Strand& strand, std::optional<Time> stamp) const {
  if (!stamp && timeline_ == header_stamp_timeline) stamp = at_;
  return stamp ? strand.at_stamp(*stamp) : strand.at_cursor();
}

Result<Pose> Edges::move_joint(const robot::Joint& joint, std::optional<Time> stamp) {
  TR_TRY(joint.fault);
  // A mimic joint may also have a position of its own.
  auto driver = joint_positions_.find(joint.name);
  robot::Mimic gearing;
  if (driver == joint_positions_.end() && joint.mimic) {
    gearing = *joint.mimic;
    driver = joint_positions_.find(gearing.joint);
  }
  const auto pose_at = [&](double position) {
    return joint.pose_at(position * gearing.multiplier + gearing.offset);
  };
  if (driver == joint_positions_.end() || joint.motion == robot::Motion::none) return pose_at(0);
  TR_ASSIGN(const Bracket positions, bracket(driver->second, stamp));
  TR_TRY(check_sound(positions, "the joint"));
  const auto* from = std::get_if<double>(&positions.before.value);
  if (from == nullptr) return pose_at(0);
  // As poses, so that an angle which wraps around takes the short way.
  const auto* to = later_value<double>(positions);
  return to ? interpolate(pose_at(*from), pose_at(*to), positions.fraction) : pose_at(*from);
}

std::optional<Placement> Edges::place(const std::string& child, std::optional<Time> stamp) {
  if (const auto found = published_.find(child); found != published_.end()) {
    const Result<Bracket> samples = bracket(found->second, stamp);
    if (!samples.ok()) return Placement{found->second.last().parent, samples.status()};
    return Placement{samples->before.parent, blend(*samples)};
  }
  if (const auto found = joints_.find(child); found != joints_.end()) {
    const auto [joint, is_reversed] = found->second;
    const std::string& parent = is_reversed ? joint->child : joint->parent;
    const Result<Pose> pose = move_joint(*joint, stamp);
    if (!pose.ok()) return Placement{parent, pose.status()};
    return Placement{parent, Affine::of(is_reversed ? invert(*pose) : *pose)};
  }
  // An entity with no transform is where the one above it is.
  const auto above = has_entities_ && child.starts_with('/') ? parent_path(child) : std::nullopt;
  return above ? std::optional(Placement{std::string(*above)}) : std::nullopt;
}

}  // namespace tailrace::views::transforms
