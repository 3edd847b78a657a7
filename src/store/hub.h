#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "store/store.h"

namespace tailrace::store {

/// Owns the stores, and tells subscribers of every change to any of them. Thread-safe.
class Hub {
 public:
  /// Hears of one batch at a time, in order, on the thread that applied it and after the store has
  /// changed. It may query the stores, and must not apply, subscribe or unsubscribe.
  using Subscriber = std::function<void(const EventBatch&)>;

  /// Ends a subscription when destroyed. It must not outlive the hub.
  class Subscription {
   public:
    Subscription(Hub& hub, Subscriber subscriber);
    Subscription(const Subscription&) = delete;
    Subscription& operator=(const Subscription&) = delete;
    ~Subscription();

   private:
    Hub& hub_;
    std::list<Subscriber>::iterator entry_;
  };

  /// Creates the recording's store if need be. Returns once every subscriber has heard.
  void apply(const Update& update);

  /// By id.
  std::vector<std::shared_ptr<const Store>> stores() const;
  /// Of all recordings, each once.
  std::vector<std::string> topics() const;
  /// Null if there is none.
  std::shared_ptr<const Store> find(std::string_view id) const;

 private:
  Store& find_or_create(const std::string& id);

  std::mutex change_mutex_;  ///< Held from a change until all have heard of it.
  std::list<Subscriber> subscribers_;

  mutable std::mutex stores_mutex_;
  std::map<std::string, std::shared_ptr<Store>, std::less<>> stores_;
};

}  // namespace tailrace::store
