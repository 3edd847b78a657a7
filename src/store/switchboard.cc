#include "store/switchboard.h"

#include <algorithm>

#include "store/handles.h"

namespace tailrace::store {

std::vector<std::shared_ptr<Mailbox>> Switchboard::post(const BatchPtr& batch, uint64_t group) {
  std::erase_if(mailboxes_, [](const auto& mailbox) { return mailbox->has_ended(); });
  std::vector<std::shared_ptr<Mailbox>> immediate;
  for (const auto& mailbox : mailboxes_) {
    if (!mailbox->hears(group)) continue;
    mailbox->is_immediate() ? immediate.push_back(mailbox) : mailbox->post(batch);
  }
  return immediate;
}

void Switchboard::publish(const std::shared_ptr<Store>& store, SnapshotPtr next,
                          std::vector<Event> events) {
  const auto batch = std::make_shared<const EventBatch>(detail::Handles::wrap(StorePtr(store)),
                                                        next->info, std::move(events));
  std::unique_lock lock(mutex_);
  const SnapshotPtr last = store->exchange(std::move(next));
  if (batch->events.front().kind == EventKind::recording_added) stores_.push_back(store);
  if (batch->events.back().kind == EventKind::recording_removed) std::erase(stores_, store);
  const auto immediate = post(batch, store->group());
  lock.unlock();
  for (const auto& mailbox : immediate) mailbox->deliver(*batch);
}

void Switchboard::feed(const EventBatch& batch, uint64_t group) {
  std::unique_lock lock(mutex_);
  const auto immediate = post(std::make_shared<const EventBatch>(batch), group);
  lock.unlock();
  for (const auto& mailbox : immediate) mailbox->deliver(batch);
}

std::shared_ptr<Mailbox> Switchboard::subscribe(std::shared_ptr<Subscriber> subscriber,
                                                const SubscribeOptions& options, uint64_t group) {
  const auto replay = [weak = weak_from_this(), group](const std::function<void()>& meanwhile) {
    if (const auto self = weak.lock()) return self->replay_all(group, meanwhile);
    meanwhile();
    return std::vector<EventBatch>();
  };
  auto mailbox = std::make_shared<Mailbox>(std::move(subscriber), options, group, replay);
  mailbox->start([&] {
    const std::scoped_lock lock(mutex_);
    std::erase_if(mailboxes_, [](const auto& other) { return other->has_ended(); });
    const auto first_of_all = std::ranges::find(mailboxes_, 0U, &Mailbox::group);
    mailboxes_.insert(group == 0 ? mailboxes_.end() : first_of_all, mailbox);
  });
  return mailbox;
}

std::vector<EventBatch> Switchboard::replay_all(uint64_t group,
                                                const std::function<void()>& meanwhile) const {
  std::vector<std::pair<StorePtr, SnapshotPtr>> present;
  std::unique_lock lock(mutex_);
  for (const StorePtr& store : stores(group)) present.emplace_back(store, store->snapshot());
  meanwhile();
  lock.unlock();
  std::vector<EventBatch> batches;
  batches.reserve(present.size());
  for (const auto& [store, snapshot] : present) batches.push_back(replay(store, *snapshot));
  return batches;
}

std::vector<StorePtr> Switchboard::stores(uint64_t group) const {
  const std::scoped_lock lock(mutex_);
  std::vector<StorePtr> found = stores_;
  std::erase_if(found,
                [&](const StorePtr& store) { return group != 0 && store->group() != group; });
  return found;
}

std::vector<SubscriberStatistics> Switchboard::statistics(uint64_t group) const {
  const std::scoped_lock lock(mutex_);
  std::vector<SubscriberStatistics> all;
  for (const auto& mailbox : mailboxes_) {
    if ((group == 0 || mailbox->hears(group)) && !mailbox->has_ended())
      all.push_back(mailbox->statistics());
  }
  return all;
}

}  // namespace tailrace::store
