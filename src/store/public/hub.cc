#include "tailrace/hub.h"

#include "store/handles.h"
#include "store/switchboard.h"

namespace tailrace {
namespace {

class FunctionSubscriber final : public Subscriber {
 public:
  FunctionSubscriber(std::string name, std::function<void(const EventBatch&)> function)
      : name_(std::move(name)), function_(std::move(function)) {}

  std::string name() const override { return name_; }
  void on_events(const EventBatch& batch) override { function_(batch); }

 private:
  std::string name_;
  std::function<void(const EventBatch&)> function_;
};

}  // namespace

AnySubscription& AnySubscription::operator=(AnySubscription&& other) noexcept {
  if (this != &other) {
    end();
    mailbox_ = std::move(other.mailbox_);
  }
  return *this;
}

void AnySubscription::wait() const {
  if (mailbox_) mailbox_->wait();
}

void AnySubscription::feed(EventBatch batch) const {
  if (!mailbox_) return;
  mailbox_->is_immediate() ? mailbox_->deliver(batch)
                           : mailbox_->post(std::make_shared<const EventBatch>(std::move(batch)));
}

void AnySubscription::end() {
  if (mailbox_) mailbox_->end();
}

SubscriberStatistics AnySubscription::statistics() const {
  return mailbox_ ? mailbox_->statistics() : SubscriberStatistics();
}

AnySubscription::Pause::Pause(const AnySubscription& subscription)
    : mailbox_(subscription.mailbox_) {
  subscription.wait();
  if (mailbox_) mailbox_->pause();
}

AnySubscription::Pause::~Pause() {
  if (mailbox_) mailbox_->resume();
}

Hub::Hub() : switchboard_(std::make_shared<store::Switchboard>()) {}

AnySubscription Hub::add(std::shared_ptr<Subscriber> subscriber,
                         const SubscribeOptions& options) const {
  return AnySubscription(switchboard_->subscribe(std::move(subscriber), options, group_));
}

AnySubscription Hub::subscribe(std::string name, std::function<void(const EventBatch&)> on_events,
                               const SubscribeOptions& options) const {
  return add(std::make_shared<FunctionSubscriber>(std::move(name), std::move(on_events)), options);
}

void Hub::feed(const EventBatch& batch) const { switchboard_->feed(batch, group_); }

std::vector<Store> Hub::stores() const {
  std::vector<Store> all;
  for (store::StorePtr& store : switchboard_->stores(group_)) {
    all.push_back(detail::Handles::wrap(std::move(store)));
  }
  return all;
}

std::vector<SubscriberStatistics> Hub::subscribers() const {
  return switchboard_->statistics(group_);
}

Hub default_hub() {
  // Never destroyed, so that the destructors of other statics may use it.
  static const Hub* const hub = new Hub;
  return *hub;
}

}  // namespace tailrace
