#include "store/hub.h"

#include <set>

namespace tailrace::store {

Hub::Subscription::Subscription(Hub& hub, Subscriber subscriber) : hub_(hub) {
  const std::scoped_lock lock(hub_.change_mutex_);
  entry_ = hub_.subscribers_.insert(hub_.subscribers_.end(), std::move(subscriber));
}

Hub::Subscription::~Subscription() {
  const std::scoped_lock lock(hub_.change_mutex_);
  hub_.subscribers_.erase(entry_);
}

void Hub::apply(const Update& update) {
  const std::scoped_lock lock(change_mutex_);
  const EventBatch batch = find_or_create(update.recording.id).apply(update);
  for (const Subscriber& subscriber : subscribers_) subscriber(batch);
}

Store& Hub::find_or_create(const std::string& id) {
  const std::scoped_lock lock(stores_mutex_);
  auto& store = stores_[id];
  if (!store) store = std::make_shared<Store>(id);
  return *store;
}

std::vector<std::shared_ptr<const Store>> Hub::stores() const {
  const std::scoped_lock lock(stores_mutex_);
  std::vector<std::shared_ptr<const Store>> all;
  all.reserve(stores_.size());
  for (const auto& [id, store] : stores_) all.push_back(store);
  return all;
}

std::vector<std::string> Hub::topics() const {
  std::set<std::string> names;
  for (const auto& store : stores()) {
    for (std::string& name : store->topics()) names.insert(std::move(name));
  }
  return {names.begin(), names.end()};
}

std::shared_ptr<const Store> Hub::find(std::string_view id) const {
  const std::scoped_lock lock(stores_mutex_);
  const auto found = stores_.find(id);
  return found == stores_.end() ? nullptr : found->second;
}

}  // namespace tailrace::store
