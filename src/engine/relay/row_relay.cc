#include "engine/relay/row_relay.h"

#include <algorithm>

#include "source/chunk_builder.h"
#include "source/stored_message.h"
#include "store/keys.h"

namespace tailrace::engine {
namespace {

using store::Change;
using store::KnownType;

/// What the SDK would have known of a message.
struct Mark {
  uint64_t key = 0;
  Time lifetime = 0;
};

/// One message may set many keys. Keeping the last for each set of keys keeps the state, since they
/// are replayed in order, and publishers seldom have many such sets.
Mark mark_of(const std::vector<Change>& changes) {
  std::set<std::string> keys;
  Mark mark;
  bool is_for_ever = false;
  for (const Change& change : changes) {
    keys.insert(concat(change.action == Change::Action::remove_all ? "*" : "=", change.scope.size(),
                       ":", change.scope, change.key.size(), ":", change.key));
    is_for_ever = is_for_ever || change.lifetime <= 0;
    mark.lifetime = std::max(mark.lifetime, change.lifetime);
  }
  mark.key = mcap::hash_key(join(std::vector(keys.begin(), keys.end()), ""));
  if (is_for_ever) mark.lifetime = 0;
  return mark;
}

Result<Mark> read_mark(const source::ChannelPtr& channel, Bytes payload) {
  source::ChunkBuilder builder(channel);
  builder.add({.payload = payload}, {});
  const auto chunk = std::move(builder).finish({});
  TR_ASSIGN(const auto rows, chunk->load(store::Keep::no));
  if (store::is_video(*channel)) {
    TR_ASSIGN(const std::vector<bool> keyframes, store::read_keyframes(*channel, *rows));
    return Mark{keyframes.at(0) ? mcap::keyframe_key : 0};
  }
  TR_ASSIGN(const auto changes, store::read_changes(*channel, *rows));
  return mark_of(changes.at(0));
}

}  // namespace

Status RowRelay::save(const std::string& path, const FileOptions& options,
                      const std::string& profile) {
  const std::scoped_lock lock(mutex_);
  return relay_.save(path, options, profile);
}

RowRelay::StreamId RowRelay::add(mcap::ChannelSpec spec, const RecordingInfo& recording) {
  const std::scoped_lock lock(mutex_);
  const mcap::Schema& schema = spec.schema;
  const KnownType type = spec.role == mcap::Role::temporal && !spec.carry.video
                             ? store::known_type(schema.name)
                             : KnownType::other;
  source::ChannelPtr readable;
  if (type != KnownType::other) {
    readable =
        pool_.find_or_add(recording.id, spec.topic,
                          {spec.message_encoding, schema.name, schema.encoding, schema.data});
    if (!readable->plan().ok()) readable = nullptr;
  }
  if (readable && type == KnownType::video) spec.carry = {.video = true};
  // Its keys keep the state, also where all its messages were to count.
  if (readable && spec.carry.latch == UINT32_MAX) spec.carry.latch = 1;
  const bool is_keyed = readable && store::is_keyed(type);
  streams_.push_back({relay_.add(std::move(spec), recording, is_keyed), readable});
  return static_cast<StreamId>(streams_.size());
}

bool RowRelay::retains(StreamId id) {
  const std::scoped_lock lock(mutex_);
  const detail::Stream& stream = streams_[id - 1].relayed;
  const mcap::ChannelSpec& spec = stream.spec;
  return stream.is_keyed || spec.role != mcap::Role::temporal || spec.carry != mcap::Carry();
}

void RowRelay::pass(StreamId id, mcap::Row row) {
  const std::scoped_lock lock(mutex_);
  const Stream& stream = streams_[id - 1];
  if (stream.relayed.spec.role == mcap::Role::clears) {
    // One that names no topic hides nothing.
    const Clear clear = source::read_clear({.payload = row.payload}, {})
                            .value_or(Clear{std::string(mcap::clears_topic)});
    relay_.pass_clear(stream.relayed, row, clear.topic, clear.recursive, clear.times.empty());
    return;
  }
  Mark mark;
  if (stream.readable) {
    if (const Result<Mark> read = read_mark(stream.readable, row.payload); read.ok()) mark = *read;
    if (row.key == 0) row.key = mark.key;
  }
  relay_.pass(stream.relayed, row, mark.lifetime);
}

void RowRelay::set_time(Time time) {
  const std::scoped_lock lock(mutex_);
  relay_.set_time(time);
}

void RowRelay::pause() {
  const std::scoped_lock lock(mutex_);
  relay_.pause();
}

void RowRelay::forget(const std::string& recording) {
  const std::scoped_lock lock(mutex_);
  relay_.forget(recording);
}

}  // namespace tailrace::engine
