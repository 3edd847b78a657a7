#include "source/channel_table.h"

#include "base/text.h"
#include "base/utf8.h"
#include "source/ros/qos.h"
#include "store/keys.h"

namespace tailrace::source {
namespace {

decode::Format format_of(const Binding& binding) {
  const mcap::Schema* schema = binding.schema;
  if (schema == nullptr) return {binding.message_encoding};
  return {binding.message_encoding, schema->name, schema->encoding, schema->data};
}

}  // namespace

void ChannelTable::add(mcap::Schema schema) {
  const std::scoped_lock lock(mutex_);
  add_locked(std::move(schema));
}

void ChannelTable::add_locked(mcap::Schema schema) {
  const uint16_t id = schema.id;
  if (id == 0 || schemas_.contains(id)) return;
  if (ros::lacks_definition(schema.name, schema.data)) {
    if (auto definition = pool_->message_types().define(schema.name)) {
      schema.encoding = "ros2msg";
      schema.data = *std::move(definition);
    }
  }
  schemas_[id] = std::move(schema);
}

void ChannelTable::add(Declaration declaration) {
  if (!declaration.schema.name.empty()) {
    declaration.schema.id = static_cast<uint16_t>(declaration.channel.id + 1);
    declaration.channel.schema_id = declaration.schema.id;
    add(std::move(declaration.schema));
  }
  add(declaration.channel);
}

void ChannelTable::add(const mcap::Channel& channel) {
  const std::scoped_lock lock(mutex_);
  add_locked(channel);
}

void ChannelTable::add_locked(const mcap::Channel& channel) {
  const auto [entry, added] = bindings_.try_emplace(channel.id);
  if (!added) return;
  Binding& binding = entry->second;
  const std::string topic = valid_utf8(channel.topic);
  if (auto tag = mcap::read_tag(channel.metadata); tag.ok()) {
    binding.tag = *std::move(tag);
  } else {
    problems_->report({Problem::Kind::undecodable, topic,
                       "read as another program's channel: " + tag.status().message()});
  }
  binding.message_encoding = channel.message_encoding;
  if (binding.role() == mcap::Role::runs) return;
  binding.metadata = channel.metadata;
  if (channel.schema_id != 0 && fallback_.schema && !schemas_.contains(channel.schema_id)) {
    if (auto schema = fallback_.schema(channel.schema_id)) add_locked(*std::move(schema));
  }
  if (const auto schema = schemas_.find(channel.schema_id); schema != schemas_.end()) {
    binding.schema = &schema->second;
  }
  const bool names_recording = binding.tag && !binding.tag->recording.empty();
  const std::string& recording = names_recording ? binding.tag->recording : foreign_recording_;
  binding.channel = pool_->find_or_add(recording, topic, format_of(binding));
  note_retention(binding);
  if (fingerprint_) {
    binding.source = mcap::stable_hash(concat(*fingerprint_, " ", channel.id, " ", recording));
  }
}

void ChannelTable::note_retention(const Binding& binding) {
  const MessageChannel& channel = *binding.channel;
  if (binding.tag && binding.tag->carry != mcap::Carry()) {
    channel.note_retention(binding.tag->carry.latch, binding.tag->carry.video);
    return;
  }
  uint32_t latch = ros::carry_of(channel.topic, binding.metadata).latch;
  if (latch == 0) return;
  // Its keys keep the state. Keeping every row too would have no bound where they are repeated.
  const bool has_keys = store::is_keyed(store::known_type(channel.schema_name)) &&
                        binding.schema != nullptr && !binding.schema->data.empty();
  if (has_keys) latch = 1;
  const uint64_t sum = ros_latches_[binding.channel] += latch;
  channel.note_retention(static_cast<uint32_t>(std::min<uint64_t>(sum, UINT32_MAX)), false);
}

std::vector<const Binding*> ChannelTable::topics() const {
  const std::scoped_lock lock(mutex_);
  std::vector<const Binding*> all;
  for (const auto& [id, binding] : bindings_) {
    if (binding.channel) all.push_back(&binding);
  }
  return all;
}

void ChannelTable::fall_back_on(Fallback fallback) {
  const std::scoped_lock lock(mutex_);
  fallback_ = std::move(fallback);
}

const Binding* ChannelTable::find_or_recover(uint16_t channel_id) {
  const std::scoped_lock lock(mutex_);
  if (fallback_.channel && !bindings_.contains(channel_id))
    add_locked(fallback_.channel(channel_id));
  const auto found = bindings_.find(channel_id);
  return found == bindings_.end() ? nullptr : &found->second;
}

const Binding* ChannelTable::find(uint16_t channel_id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = bindings_.find(channel_id);
  return found == bindings_.end() ? nullptr : &found->second;
}

}  // namespace tailrace::source
