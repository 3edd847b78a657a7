#include "log/outlet.h"

#include "log/topic_filter.h"

namespace tailrace::detail {
namespace {

mcap::Row copy_of(const Kept& kept, Time now) {
  mcap::Row copy = kept.row;
  copy.copied_at = now;
  return copy;
}

}  // namespace

Outlet::Outlet(SinkId id, std::unique_ptr<Destination> destination, SinkOptions content,
               Backlog& backlog, ErrorLog& errors)
    : id_(id),
      destination_(std::move(destination)),
      content_(std::move(content)),
      backlog_(backlog),
      errors_(errors) {
  write_documents();
}

bool Outlet::accepts(const Topic& topic) {
  if (topic.number >= accepted_.size()) accepted_.resize(topic.number + 1);
  std::optional<bool>& accepted = accepted_[topic.number];
  if (!accepted.has_value()) accepted = detail::accepts(content_, topic.name);
  return *accepted;
}

bool Outlet::write(const mcap::Row& row, Time now) {
  begin_again_if_due(row);
  catch_up(now);
  return errors_.check(destination_->write(row));
}

void Outlet::repeat(const Kept& kept, Time now) {
  const mcap::Row copy = copy_of(kept, now);
  begin_again_if_due(copy);
  if (!is_behind_) errors_.check(destination_->write(copy));
}

void Outlet::begin_again_if_due(const mcap::Row& next) {
  if (is_behind_ || !destination_->begins_again(next)) return;
  write_documents();
  is_behind_ = true;
}

void Outlet::write_documents() {
  for (const auto& [name, metadata] : backlog_.metadata)
    errors_.check(destination_->write(metadata));
  for (const auto& [name, dated] : backlog_.attachments) {
    errors_.check(destination_->write(dated.attachment, dated.log_time));
  }
}

void Outlet::catch_up(Time now) {
  if (!std::exchange(is_behind_, false)) return;
  backlog_.messages.expire(now);
  for (Kept* kept : backlog_.messages.list(content_.replay_last)) {
    if (accepts(kept->stream.declaration.topic)) write_copy(*kept, now);
  }
  destination_->caught_up();
}

void Outlet::repay(Time now) {
  if (!std::exchange(is_owed_copies_, false)) return;
  for (Kept* kept : backlog_.messages.list(content_.replay_last)) {
    if (std::ranges::count(kept->owed_to, id_) > 0) write_copy(*kept, now);
  }
}

void Outlet::write_copy(Kept& kept, Time now) {
  std::erase(kept.owed_to, id_);
  if (!errors_.check(destination_->write(copy_of(kept, now)))) note_owed(kept);
}

void Outlet::note_owed(Kept& kept) {
  kept.owed_to.push_back(id_);
  is_owed_copies_ = true;
}

}  // namespace tailrace::detail
