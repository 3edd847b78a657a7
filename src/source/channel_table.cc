#include "source/channel_table.h"

#include "base/text.h"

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
  const uint16_t id = schema.id;
  if (id != 0 && !schemas_.contains(id)) schemas_[id] = std::move(schema);
}

void ChannelTable::add(const mcap::Channel& channel) {
  const std::scoped_lock lock(mutex_);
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
  if (const auto schema = schemas_.find(channel.schema_id); schema != schemas_.end()) {
    binding.schema = &schema->second;
  }
  const bool names_recording = binding.tag && !binding.tag->recording.empty();
  const std::string& recording = names_recording ? binding.tag->recording : foreign_recording_;
  binding.channel = pool_->find_or_add(recording, topic, format_of(binding));
  if (binding.tag)
    binding.channel->note_retention(binding.tag->carry.latch, binding.tag->carry.video);
  if (fingerprint_) {
    binding.source = mcap::stable_hash(concat(*fingerprint_, " ", channel.id, " ", recording));
  }
}

std::vector<const Binding*> ChannelTable::topics() const {
  const std::scoped_lock lock(mutex_);
  std::vector<const Binding*> all;
  for (const auto& [id, binding] : bindings_) {
    if (binding.channel) all.push_back(&binding);
  }
  return all;
}

const Binding* ChannelTable::find(uint16_t channel_id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = bindings_.find(channel_id);
  return found == bindings_.end() ? nullptr : &found->second;
}

}  // namespace tailrace::source
