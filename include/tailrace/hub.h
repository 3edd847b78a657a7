#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tailrace/events.h"

namespace tailrace {

namespace store {
class Mailbox;
class Switchboard;
}  // namespace store

/// Hears of one batch at a time, and of each store's in order. It may query the stores. An
/// exception from it is counted and reported, and later batches still come.
class Subscriber {
 public:
  virtual ~Subscriber() = default;

  /// For statistics and error messages.
  virtual std::string name() const = 0;
  /// `batch` is valid during the call. A copy may be kept.
  virtual void on_events(const EventBatch& batch) = 0;
};

enum class Delivery {
  /// On a thread of the subscriber's own. However slow it is, nothing waits for it.
  queued,
  /// On the thread that made the change, which waits. The store is then exactly as the batch left
  /// it. The subscriber must be quick, and may not drop data, or open or close a database.
  immediate,
};

// NOLINTBEGIN(readability-redundant-member-init): lets callers name only some under -Wextra.

struct SubscribeOptions {
  bool replay = false;  ///< Starts with the present content, as events.
  Delivery delivery = Delivery::queued;
  /// How much memory a queue may keep in use. Past that it is emptied, and the subscriber gets
  /// EventKind::reset. By default an eighth of a database's limit, or 64 MiB for a hub.
  std::optional<size_t> backlog_bytes{};
  /// Hears of each exception, on the subscriber's thread. By default the first goes to standard
  /// error.
  std::function<void(const Status&)> on_error{};
};

// NOLINTEND(readability-redundant-member-init)

struct SubscriberStatistics {
  std::string name;
  uint64_t events = 0;         ///< That it was given.
  uint64_t missed_events = 0;  ///< That were left out of a full queue.
  uint64_t errors = 0;
  size_t backlog_bytes = 0;
};

/// Ends a subscription when it is destroyed. It may outlive the hub. Thread-safe.
class [[nodiscard]] AnySubscription {
 public:
  AnySubscription(AnySubscription&&) noexcept = default;
  AnySubscription& operator=(AnySubscription&& other) noexcept;
  ~AnySubscription() { end(); }

  /// Returns once the subscriber has heard of every change made before the call. From the
  /// subscriber itself, or while holding its lock, it returns at once.
  void wait() const;
  /// Gives this subscriber a batch of your own, in turn with the others. No store changes.
  void feed(EventBatch batch) const;
  /// Discards what is queued. On return the subscriber is not running, unless it is the caller.
  void end();
  SubscriberStatistics statistics() const;

 protected:
  /// Keeps the subscriber from running. It belongs to the thread that made it.
  class Pause {
   public:
    explicit Pause(const AnySubscription& subscription);
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause();

   private:
    std::shared_ptr<store::Mailbox> mailbox_;
  };

 private:
  friend class Hub;
  explicit AnySubscription(std::shared_ptr<store::Mailbox> mailbox)
      : mailbox_(std::move(mailbox)) {}

  std::shared_ptr<store::Mailbox> mailbox_;
};

/// A subscription that knows its subscriber's type.
template <std::derived_from<Subscriber> T>
class [[nodiscard]] Subscription : public AnySubscription {
 public:
  class Locked {
   public:
    T* operator->() const { return subscriber_.get(); }
    T& operator*() const { return *subscriber_; }

   private:
    friend class Subscription;
    explicit Locked(const Subscription& of) : subscriber_(of.subscriber_), pause_(of) {}

    std::shared_ptr<T> subscriber_;
    Pause pause_;
  };

  /// Waits as wait() does, and then keeps the subscriber from running while the result lives. The
  /// limits on an immediate subscriber hold for whoever has its lock.
  Locked lock() const { return Locked(*this); }

 private:
  friend class Hub;
  Subscription(AnySubscription any, std::shared_ptr<T> subscriber)
      : AnySubscription(std::move(any)), subscriber_(std::move(subscriber)) {}

  std::shared_ptr<T> subscriber_;
};

/// Tells subscribers of every change to the stores of the databases that were opened in it, future
/// ones too. Its copies are the same hub. Thread-safe.
class Hub {
 public:
  /// A new one, apart from the process's default.
  Hub();

  /// `subscriber` must not be null. It is kept alive until the subscription ends.
  template <std::derived_from<Subscriber> T>
  Subscription<T> subscribe(std::shared_ptr<T> subscriber,
                            const SubscribeOptions& options = {}) const {
    AnySubscription any = add(subscriber, options);
    return {std::move(any), std::move(subscriber)};
  }
  AnySubscription subscribe(std::string name, std::function<void(const EventBatch&)> on_events,
                            const SubscribeOptions& options = {}) const;

  /// Gives this hub's subscribers a batch of your own, but not those of Database::subscribe(). No
  /// store changes.
  void feed(const EventBatch& batch) const;

  /// In the order that they arrived.
  std::vector<Store> stores() const;
  std::vector<SubscriberStatistics> subscribers() const;

 private:
  friend struct detail::Handles;

  AnySubscription add(std::shared_ptr<Subscriber> subscriber,
                      const SubscribeOptions& options) const;

  std::shared_ptr<store::Switchboard> switchboard_;
  uint64_t group_ = 0;  ///< Limits it to one database's stores, unless it is 0.
};

/// The hub of every database that is opened without one.
Hub default_hub();

}  // namespace tailrace
