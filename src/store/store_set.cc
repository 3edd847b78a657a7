#include "store/store_set.h"

#include <algorithm>

#include "store/collection.h"
#include "store/handles.h"
#include "store/switchboard.h"

namespace tailrace::store {

using detail::Handles;

namespace {

Status closed() { return invalid_argument("the database is closed"); }

Status close_store(Editor& editor) {
  editor.close();
  return {};
}

}  // namespace

StoreSet::StoreSet(const Hub& hub) : hub_(Handles::limit_to_group(hub, group_)) {}

std::vector<SnapshotPtr> StoreSet::snapshots() const {
  std::vector<SnapshotPtr> all;
  for (const StorePtr& store : Handles::unwrap(hub_).stores(group_))
    all.push_back(store->snapshot());
  std::ranges::sort(all, {},
                    [](const SnapshotPtr& each) -> const std::string& { return each->info.id; });
  return all;
}

Status StoreSet::check_may_change() {
  if (!Mailbox::holds_up_changes()) return {};
  return invalid_argument(
      "an immediate subscriber, and whoever has its lock, cannot change a store");
}

Status StoreSet::commit(const std::shared_ptr<Store>& store,
                        const std::function<Status(Editor&)>& edit) {
  Editor editor(*store->snapshot());
  TR_TRY(edit(editor));
  auto [next, events] = std::move(editor).finish();
  if (events.empty()) return {};
  Handles::unwrap(hub_).publish(store, std::make_shared<const Snapshot>(std::move(next)),
                                std::move(events));
  return {};
}

Status StoreSet::apply(const Update& update) {
  TR_TRY(check_may_change());
  const std::scoped_lock lock(change_mutex_);
  if (is_closed_) return closed();
  std::shared_ptr<Store>& store = stores_[update.recording.id];
  if (update.is_withdrawn) {
    const auto leaving = std::move(stores_.extract(update.recording.id).mapped());
    return leaving ? commit(leaving, close_store) : Status();
  }
  if (!store) store = std::make_shared<Store>(update.recording.id, group_);
  return commit(store, [&](Editor& editor) -> Status {
    editor.describe(update.recording);
    for (const ChannelPtr& channel : update.channels) editor.add(channel);
    for (const ChunkPtr& chunk : update.chunks) editor.add(chunk);
    for (const Clear& clear : update.clears) editor.add(clear);
    for (const Replacement& replacement : update.replacements) editor.replace(replacement);
    for (const void* file : update.deleted_files) collect_file(editor, file);
    return {};
  });
}

Status StoreSet::change(const std::string& recording_id,
                        const std::function<Status(Editor&)>& edit) {
  TR_TRY(check_may_change());
  const std::scoped_lock lock(change_mutex_);
  const auto store = stores_.find(recording_id);
  if (store == stores_.end())
    return is_closed_ ? closed() : not_found("no recording has the id ", recording_id);
  return commit(store->second, edit);
}

Status StoreSet::close() {
  TR_TRY(check_may_change());
  const std::scoped_lock lock(change_mutex_);
  is_closed_ = true;
  for (const auto& [id, store] : std::exchange(stores_, {})) {
    TR_TRY(commit(store, close_store));
  }
  return {};
}

}  // namespace tailrace::store
