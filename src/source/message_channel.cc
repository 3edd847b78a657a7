#include "source/message_channel.h"

#include "base/errors.h"

namespace tailrace::source {

const Result<PlanPtr>& LazyPlan::get() {
  std::call_once(compiled_, [this] { plan_ = decode::compile(format_); });
  return plan_;
}

MessageChannel::MessageChannel(std::string recording_id, std::string topic_name,
                               std::shared_ptr<LazyPlan> plan, std::shared_ptr<Problems> problems)
    : Channel(std::move(topic_name), plan->format().schema_name, plan->format().message_encoding),
      recording(std::move(recording_id)),
      plan_(std::move(plan)),
      problems_(std::move(problems)) {}

const Result<PlanPtr>& MessageChannel::plan() const {
  const Result<PlanPtr>& plan = plan_->get();
  // Bytes that say they are only bytes have no fields to miss.
  if (!plan.ok() && plan_->format().message_encoding != "application/octet-stream") {
    std::call_once(reported_, [&] {
      problems_->report({Problem::Kind::undecodable, topic,
                         "only times and raw bytes are available: " + plan.status().message()});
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
  problems_->report({Problem::Kind::bad_messages, topic, reason, count});
}

ChannelPtr ChannelPool::find_or_add(const std::string& recording, const std::string& topic,
                                    const decode::Format& format) {
  const std::scoped_lock lock(mutex_);
  auto& plan = plans_[format];
  if (!plan) plan = std::make_shared<LazyPlan>(format);
  ChannelPtr& channel = channels_[{recording, topic, plan.get()}];
  if (!channel) {
    channel = std::make_shared<MessageChannel>(recording, topic, plan, problems_);
    new_channels_.push_back(channel);
  }
  return channel;
}

std::vector<ChannelPtr> ChannelPool::take_new() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(new_channels_, {});
}

}  // namespace tailrace::source
