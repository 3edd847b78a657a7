#include "source/message_channel.h"

#include <arrow/type.h>

#include <algorithm>

#include "base/errors.h"
#include "source/chunk_builder.h"

namespace tailrace::source {

const Result<PlanPtr>& LazyPlan::get() {
  std::call_once(compiled_, [this] { plan_ = decode::compile(format_); });
  return plan_;
}

MessageChannel::MessageChannel(std::string recording_id, std::string topic_name,
                               std::shared_ptr<LazyPlan> plan, Context shared)
    : Channel(std::move(topic_name), plan->format().schema_name, plan->format().message_encoding),
      recording(std::move(recording_id)),
      context(std::move(shared)),
      plan_(std::move(plan)) {}

const Result<PlanPtr>& MessageChannel::plan() const {
  const Result<PlanPtr>& plan = plan_->get();
  // Bytes that say they are only bytes have no fields to miss.
  if (!plan.ok() && plan_->format().message_encoding != "application/octet-stream") {
    std::call_once(reported_, [&] {
      const decode::Format& format = plan_->format();
      const std::string cause =
          ros::lacks_definition(format.schema_name, format.schema_data)
              ? concat("the file does not define ", format.schema_name,
                       "; give --msg-path a folder with its .msg file and those that it uses")
              : plan.status().message();
      context.problems->report(
          {Problem::Kind::undecodable, topic, "only times and raw bytes are available: " + cause});
    });
  }
  return plan;
}

Result<std::optional<Fields>> MessageChannel::fields() const {
  TR_ASSIGN(const PlanPtr compiled, plan());
  if (compiled->needs_inference()) return std::nullopt;
  return compiled->fields();
}

void MessageChannel::report_bad_messages(uint64_t count, const std::string& reason) const {
  context.problems->report({Problem::Kind::bad_messages, topic, reason, count});
}

Result<store::ChunkPtr> MessageChannel::pack(std::span<const store::Portion> portions,
                                             store::Remnant remnant) const {
  return copy_to_memory(portions, remnant);
}

void MessageChannel::note_retention(uint32_t last_rows, bool from_keyframe) const {
  const std::scoped_lock lock(mutex_);
  latch = std::max(latch.load(), last_rows);
  if (from_keyframe) is_video = true;
}

std::shared_ptr<const Fields> MessageChannel::share(const Fields& inferred) const {
  constexpr size_t most_remembered = 16;
  const auto are_equal = [](const auto& a, const auto& b) { return a->Equals(b); };
  const std::scoped_lock lock(mutex_);
  for (const auto& fields : shared_fields_) {
    if (std::ranges::equal(*fields, inferred, are_equal)) return fields;
  }
  if (shared_fields_.size() == most_remembered) shared_fields_.pop_back();
  return shared_fields_.emplace_front(std::make_shared<const Fields>(inferred));
}

ChannelPtr ChannelPool::find_or_add(const std::string& recording, const std::string& topic,
                                    const decode::Format& format) {
  const std::scoped_lock lock(mutex_);
  auto& plan = plans_[format];
  if (!plan) plan = std::make_shared<LazyPlan>(format);
  ChannelPtr& channel = channels_[{recording, topic, plan.get()}];
  if (!channel) {
    channel = std::make_shared<MessageChannel>(recording, topic, plan, context_);
    new_channels_.push_back(channel);
  }
  return channel;
}

std::vector<ChannelPtr> ChannelPool::take_new() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(new_channels_, {});
}

}  // namespace tailrace::source
