#pragma once

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <tuple>
#include <vector>

#include "decode/plan.h"
#include "source/context.h"
#include "source/ros/message_types.h"
#include "store/rows.h"

namespace tailrace::source {

using PlanPtr = std::shared_ptr<const decode::Plan>;

/// A format that is compiled when first used, so that opening a file compiles nothing.
class LazyPlan {
 public:
  explicit LazyPlan(decode::Format format) : format_(std::move(format)) {}

  const decode::Format& format() const { return format_; }
  const Result<PlanPtr>& get();

 private:
  const decode::Format format_;
  std::once_flag compiled_;
  Result<PlanPtr> plan_ = nullptr;
};

/// A channel of encoded messages. Thread-safe.
class MessageChannel final : public store::Channel {
 public:
  MessageChannel(std::string recording_id, std::string topic_name, std::shared_ptr<LazyPlan> plan,
                 Context shared);

  Result<std::optional<Fields>> fields() const override;
  Result<store::ChunkPtr> pack(std::span<const store::Portion> portions,
                               store::Remnant remnant) const override;

  const decode::Format& format() const { return plan_->format(); }
  /// Reports a failure as a problem, the first time.
  const Result<PlanPtr>& plan() const;

  void report_bad_messages(uint64_t count, const std::string& reason) const;

  void note_retention(uint32_t last_rows, bool from_keyframe) const;
  /// Equal fields, in one copy for most of the chunks that were found to have them.
  std::shared_ptr<const Fields> share(const Fields& inferred) const;

  const std::string recording;
  const Context context;

 private:
  std::shared_ptr<LazyPlan> plan_;
  mutable std::once_flag reported_;
  mutable std::mutex mutex_;
  mutable std::deque<std::shared_ptr<const Fields>> shared_fields_;
};

using ChannelPtr = std::shared_ptr<const MessageChannel>;

/// Makes one channel of all that have the same recording, topic and format, in whatever file, and
/// one plan for each format. Thread-safe.
class ChannelPool {
 public:
  explicit ChannelPool(Context context, std::vector<std::string> msg_paths = {})
      : context_(std::move(context)), message_types_(std::move(msg_paths)) {}

  ChannelPtr find_or_add(const std::string& recording, const std::string& topic,
                         const decode::Format& format);
  /// The channels that were added since the last call.
  std::vector<ChannelPtr> take_new();

  /// For the ROS 2 types that a file names and does not define.
  ros::MessageTypes& message_types() { return message_types_; }

 private:
  const Context context_;
  ros::MessageTypes message_types_;
  std::mutex mutex_;
  std::map<decode::Format, std::shared_ptr<LazyPlan>> plans_;
  std::map<std::tuple<std::string, std::string, const LazyPlan*>, ChannelPtr> channels_;
  std::vector<ChannelPtr> new_channels_;
};

}  // namespace tailrace::source
