#include "log/outlet.h"

#include "log/topic_filter.h"

namespace tailrace::detail {
namespace {

mcap::Row copy_of(const Kept& kept, Time now) {
  mcap::Row copy = kept.row;
  copy.copied_at = now;
  return copy;
}

/// Notes whether the document of that name is owed, now that writing it had this outcome.
Status settle(Status outcome, const std::string& name, std::set<std::string>& owed) {
  if (outcome.ok()) {
    owed.erase(name);
  } else {
    owed.insert(name);
  }
  return outcome;
}

}  // namespace

Outlet::Outlet(SinkId id, std::unique_ptr<Destination> destination, SinkOptions content,
               Backlog& backlog, ErrorLog& errors)
    : id_(id),
      destination_(std::move(destination)),
      demand_{std::move(content)},
      backlog_(backlog),
      errors_(errors) {
  if (audience_ != nullptr) demand_.requests.emplace();
  write_documents(/*only_owed=*/false);
}

bool Outlet::decide_on(const Topic& topic) {
  if (topic.number >= accepted_.size()) accepted_.resize(topic.number + 1);
  return accepted_[topic.number].emplace(detail::accepts(demand_.content, topic.name));
}

void Outlet::begin_again_if_due(const auto& next) {
  if (is_behind_ || !destination_->begins_again(next)) return;
  write_documents(/*only_owed=*/false);
  is_behind_ = true;
}

bool Outlet::write(const mcap::Row& row, Time now) {
  begin_again_if_due(row);
  if (is_behind_) catch_up(now);
  return errors_.check(destination_->write(row));
}

void Outlet::repeat(const Kept& kept, Time now) {
  if (audience_ != nullptr) return;  // Its clients get each message once.
  const mcap::Row copy = copy_of(kept, now);
  begin_again_if_due(copy);
  if (!is_behind_) errors_.check(destination_->write(copy));
}

Status Outlet::write(const Attachment& attachment, Time now) {
  begin_again_if_due(attachment);
  catch_up(now);
  return settle(destination_->write(attachment, now), attachment.name, owed_attachments_);
}

Status Outlet::write(const Metadata& metadata) {
  return settle(destination_->write(metadata), metadata.name, owed_metadata_);
}

void Outlet::write_documents(bool only_owed) {
  const std::set<std::string> metadata_names = std::exchange(owed_metadata_, {});
  const std::set<std::string> attachment_names = std::exchange(owed_attachments_, {});
  for (const auto& [name, metadata] : backlog_.metadata) {
    if (!only_owed || metadata_names.contains(name)) errors_.check(write(metadata));
  }
  for (const auto& [name, dated] : backlog_.attachments) {
    if (only_owed && !attachment_names.contains(name)) continue;
    errors_.check(
        settle(destination_->write(dated.attachment, dated.log_time), name, owed_attachments_));
  }
}

void Outlet::catch_up(Time now) {
  if (!std::exchange(is_behind_, false)) return;
  backlog_.messages.expire(now);
  for (Kept* kept : backlog_.messages.list(demand_.content.replay_last)) {
    if (accepts(kept->stream.declaration.topic)) write_copy(*kept, now);
  }
  destination_->caught_up();
}

void Outlet::offer(const Registry::View& view) {
  if (audience_ == nullptr) return;
  const auto takes = [this](const Topic& topic) {
    return accepts(topic) || topic.name.starts_with(mcap::reserved_topic_prefix);
  };
  while (announced_offered_ < view.announced.size()) {
    const auto [topic, spec] = view.announced[announced_offered_++];
    if (takes(*topic)) audience_->offer(*spec, /*is_keyed=*/false);
  }
  while (streams_offered_ < view.streams.size()) {
    const Stream& stream = *view.streams[streams_offered_++];
    if (takes(stream.declaration.topic)) audience_->offer(stream.spec, stream.is_keyed);
  }
}

bool Outlet::hear_requests() {
  std::optional<Requests> requests = audience_ ? audience_->hear_requests() : std::nullopt;
  if (!requests) return false;
  demand_.requests = *std::move(requests);
  return true;
}

void Outlet::attend(const LogClock& clock) {
  if (audience_ == nullptr) return;
  audience_->attend({backlog_, demand_.content.replay_last, clock.stamp(),
                     clock.as_set().value_or(wall_clock())});
}

void Outlet::repay(Time now) {
  write_documents(/*only_owed=*/true);
  if (!std::exchange(is_owed_copies_, false)) return;
  owed_clears_.remove_if([&](const Kept& clear) {
    const bool is_written = errors_.check(destination_->write(copy_of(clear, now)));
    is_owed_copies_ = is_owed_copies_ || !is_written;
    return is_written;
  });
  for (Kept* kept : backlog_.messages.list(demand_.content.replay_last)) {
    if (std::ranges::count(kept->owed_to, id_) > 0) write_copy(*kept, now);
  }
}

void Outlet::write_copy(Kept& kept, Time now) {
  std::erase(kept.owed_to, id_);
  if (!errors_.check(destination_->write(copy_of(kept, now)))) note_owed(kept);
}

void Outlet::note_owed_clear(const Arrival& clear, uint64_t target) {
  owed_clears_.keep_last(clear, target, 1);
  is_owed_copies_ = true;
}

void Outlet::note_owed(Kept& kept) {
  kept.owed_to.push_back(id_);
  is_owed_copies_ = true;
}

}  // namespace tailrace::detail
