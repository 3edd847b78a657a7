#include "source/channel_table.h"

#include "base/text.h"

namespace tailrace::source {

void ChannelTable::add(mcap::Schema schema) {
  const std::scoped_lock lock(mutex_);
  const uint16_t id = schema.id;
  if (id != 0) schemas_.try_emplace(id, std::move(schema));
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
  if (binding.role() == mcap::Role::runs) return;
  const bool names_recording = binding.tag && !binding.tag->recording.empty();
  binding.channel = pool_->find_or_add(
      names_recording ? binding.tag->recording : foreign_recording_, topic, format_of(channel));
}

decode::Format ChannelTable::format_of(const mcap::Channel& channel) const {
  const auto schema = schemas_.find(channel.schema_id);
  if (schema == schemas_.end()) return {channel.message_encoding};
  return {channel.message_encoding, schema->second.name, schema->second.encoding,
          schema->second.data};
}

const Binding* ChannelTable::find(uint16_t channel_id) const {
  const std::scoped_lock lock(mutex_);
  const auto found = bindings_.find(channel_id);
  return found == bindings_.end() ? nullptr : &found->second;
}

}  // namespace tailrace::source
