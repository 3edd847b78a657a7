#include "store/editor.h"

#include <algorithm>

#include "store/handles.h"

namespace tailrace::store {

void Editor::emit(Event event) {
  event.number = next_.next_event++;
  events_.push_back(std::move(event));
}

void Editor::emit(EventKind kind, Reason reason, const ChunkPtr& chunk) {
  emit({.kind = kind, .reason = reason, .chunk = detail::Handles::wrap(chunk)});
}

void Editor::describe(const RecordingInfo& recording) {
  const RecordingInfo before = next_.info;
  take_in(next_.info, recording);
  if (next_.next_event == 0) {
    emit({.kind = EventKind::recording_added});
  } else if (next_.info != before) {
    emit({.kind = EventKind::recording_changed});
  }
}

void Editor::add(const ChannelPtr& channel) {
  if (std::ranges::count(next_.topic(channel->topic).channels, channel) > 0) return;
  edit(channel->topic).channels.push_back(channel);
  emit({.kind = EventKind::channel_added, .channel = channel});
}

void Editor::add(const ChunkPtr& chunk) {
  add(chunk->info().channel);
  chunk->is_static() ? add_static(chunk) : add_temporal(chunk);
}

void Editor::index(const ChunkPtr& chunk) {
  Topic& topic = edit(chunk->topic());
  for_each_timeline(*chunk, [&](const std::string& name, TimelineKind kind) {
    const auto [timeline, is_new] = topic.timelines.try_emplace(name, kind);
    timeline->second.chunks.insert(chunk, chunk->bounds(name));
    if (is_new && !is_built_in_timeline(name)) next_.user_timelines.edit().insert(name);
  });
}

void Editor::add_temporal(const ChunkPtr& chunk) {
  const FieldNames* written = chunk->info().written.get();
  if (next_.topic(chunk->topic()).statics.hide(written)) return;
  index(chunk);
  Topic& topic = edit(chunk->topic());
  if (written == nullptr) topic.written.reset();
  if (topic.written) include_fields(*topic.written, *written);
  for (auto& [name, timeline] : topic.timelines) {
    Gap& gap = timeline.gap;
    if (!gap.deletions_until) continue;
    const TimeRange bounds = chunk->bounds(name);
    if (!bounds.empty() && bounds.min <= *gap.deletions_until) gap.bridged_from.reset();
  }
  emit(EventKind::chunk_added, Reason::logged, chunk);
}

void Editor::add_static(const ChunkPtr& chunk) {
  Topic& topic = edit(chunk->topic());
  const bool hides_more = !topic.statics.hide(chunk->info().written.get());
  const std::vector<ChunkPtr> replaced = topic.statics.insert(chunk);
  if (std::ranges::count(replaced, chunk) > 0) return;
  emit(EventKind::chunk_added, Reason::logged, chunk);
  for (const ChunkPtr& old : replaced) emit(EventKind::chunk_removed, Reason::overwritten, old);
  if (!hides_more) return;
  for (const ChunkPtr& old : topic.chunks()) {
    if (topic.statics.hide(old->info().written.get())) remove(old, Reason::hidden);
  }
  if (topic.statics.hide_everything()) topic.timelines.clear();
}

void Editor::add(Clear clear) {
  const auto shared = std::make_shared<const Clear>(std::move(clear));
  const ClearPtr needless = next_.clears.edit().insert(shared);
  if (needless == shared) return;
  emit({.kind = EventKind::clear_added, .clear = shared});
  if (needless)
    emit({.kind = EventKind::clear_removed, .reason = Reason::overwritten, .clear = needless});
  if (!shared->times.empty()) return;
  // It may hide a row that was spared, and not one that this had stood in for.
  for (auto& [name, topic] : next_.topics) {
    if (!shared->covers(name)) continue;
    for (auto& [timeline_name, timeline] : topic.edit().timelines) {
      if (!timeline.gap.times.empty() && timeline.gap.newest >= shared->id)
        timeline.gap.bridged_from.reset();
    }
  }
}

bool Editor::contains(const ChunkPtr& chunk) const {
  const Topic& topic = next_.topic(chunk->topic());
  if (chunk->is_static()) return std::ranges::count(topic.statics.chunks(), chunk) > 0;
  return topic.on(log_time_timeline).chunks.contains(chunk, chunk->bounds(log_time_timeline));
}

void Editor::replace(const Replacement& replacement) {
  const auto is_there = [this](const ChunkPtr& chunk) { return contains(chunk); };
  if (!std::ranges::all_of(replacement.before, is_there)) return;
  for (const ChunkPtr& chunk : replacement.before) remove(chunk, Reason::compacted);
  for (const ChunkPtr& chunk : replacement.after) {
    if (chunk->is_static()) {
      edit(chunk->topic()).statics.insert(chunk);
    } else {
      index(chunk);
    }
    emit(EventKind::chunk_added, Reason::compacted, chunk);
  }
}

void Editor::remove(const ChunkPtr& chunk, Reason reason) {
  Topic& topic = edit(chunk->topic());
  if (!topic.statics.erase(chunk)) {
    for_each_timeline(*chunk, [&](const std::string& name, TimelineKind /*kind*/) {
      topic.timelines.at(name).chunks.erase(chunk, chunk->bounds(name));
    });
  }
  emit(EventKind::chunk_removed, reason, chunk);
}

void Editor::remove_topic(const std::string& name, Reason reason) {
  const Topic& topic = next_.topic(name);
  for (const ChunkPtr& chunk : topic.chunks()) emit(EventKind::chunk_removed, reason, chunk);
  for (const ChunkPtr& chunk : topic.statics.chunks())
    emit(EventKind::chunk_removed, reason, chunk);
  for (const ChannelPtr& channel : topic.channels) {
    emit({.kind = EventKind::channel_removed, .reason = reason, .channel = channel});
  }
  next_.topics.erase(name);
}

void Editor::close() {
  for (const std::string& name : next_.topic_names()) remove_topic(name, Reason::closed);
  for (const ClearPtr& clear : next_.clears->all()) {
    emit({.kind = EventKind::clear_removed, .reason = Reason::closed, .clear = clear});
  }
  next_.clears = {};
  emit({.kind = EventKind::recording_removed, .reason = Reason::closed});
}

bool Editor::collect(const ClearPtr& clear, const RowId& newest) {
  if (!next_.clears.edit().collect(clear, newest)) return false;
  emit({.kind = EventKind::clear_removed, .reason = Reason::collected, .clear = clear});
  return true;
}

Gap& Editor::gap(const std::string& topic, const std::string& timeline) {
  return edit(topic).timelines.at(timeline).gap;
}

void Editor::forget_gaps(const std::string& topic) {
  for (auto& [name, timeline] : edit(topic).timelines) timeline.gap = {};
}

void Editor::note_unloaded(const ChunkPtr& chunk) {
  if (contains(chunk)) emit(EventKind::chunk_unloaded, Reason::unloaded, chunk);
}

}  // namespace tailrace::store
