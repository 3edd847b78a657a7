#pragma once

#include "native/engine/calls.h"
#include "native/engine/handoff.h"
#include "native/engine/options.h"
#include "native/engine/owned.h"
#include "native/engine/plain.h"

// The classes of tailrace._engine.

namespace tailrace::python {

void define_database(nb::module_& module);
void define_events(nb::module_& module);
void define_hub(nb::module_& module);
void define_metrics(nb::class_<Owned<Database>>& type);
void define_subscribers(nb::module_& module);

nb::list wrap_stores(const std::vector<Store>& stores);

/// Python's end of a subscription. It is shared with the threads that wait for it.
struct Inbox {
  Inbox(std::shared_ptr<Handoff> subscriber, AnySubscription handle)
      : handoff(std::move(subscriber)), subscription(std::move(handle)) {}
  ~Inbox() { end(); }

  /// In this order, it never waits for Python.
  void end() {
    handoff->end();
    subscription.end();
  }

  const std::shared_ptr<Handoff> handoff;
  AnySubscription subscription;
};

/// Defines what a Hub and a Database have in common.
template <typename T>
void define_subscribing(nb::class_<Owned<T>>& type) {
  type.def("stores", [](const Owned<T>& self) {
    return wrap_stores(in_engine([&] { return self.get().stores(); }));
  });
  type.def("subscribe", [](const Owned<T>& self, const nb::dict& arguments) {
    const auto handoff = std::make_shared<Handoff>(optional_name(arguments, "name"));
    const SubscribeOptions options = subscribe_options(arguments);
    return Owned(in_engine(
        [&] { return std::make_shared<Inbox>(handoff, self.get().subscribe(handoff, options)); }));
  });
}

inline FindKind kinds_in(const Database& database) {
  return [&database](const auto&... names) {
    return in_engine([&] { return find_kind(database.stores(), names...); });
  };
}

inline FindKind kinds_in(const Store& store) {
  return [&store](const auto&... names) { return find_kind({store}, names...); };
}

/// Defines what a Store and a Database have in common.
template <typename T>
void define_queries(nb::class_<Owned<T>>& type) {
  const auto define = [&](const char* name, auto query, auto read_options) {
    type.def(name, [query, read_options](const Owned<T>& self, const nb::dict& arguments) {
      const T& source = self.get();
      const std::string topic(to_text(arguments["topic"], "topic"));
      const auto options = read_options(arguments, kinds_in(source));
      return plain(answer_of(in_engine([&] { return (source.*query)(topic, options); })));
    });
  };
  define("latest_at", &T::latest_at, at_options);
  define("state_at", &T::state_at, at_options);
  define("range", &T::range, range_options);
}

}  // namespace tailrace::python
