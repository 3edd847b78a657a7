#include "store/budget.h"

#include <algorithm>

namespace tailrace::store {

MemoryStatistics Budget::statistics() const {
  using enum Use;
  return {limit_,        used(live), used(index),  used(loaded),
          used(answers), used(sql),  used(queues), used(other)};
}

size_t Budget::pool() const {
  // Giving up everything would not help a process whose other memory is too much by itself.
  return std::max(excess(limit_ - limit_ / 8, used(Use::other)), limit_ / 4);
}

size_t Budget::room_for_caches() const {
  using enum Use;
  // With no cache at all, each step of a query would read its file again.
  return std::max({excess(pool(), used(live) + used(index) + used(sql) + used(queues)), pool() / 8,
                   reserved_for_caches_.load()});
}

size_t Budget::room_for_loaded() const {
  const size_t room = room_for_caches();
  return room - std::min(used(Use::answers), room / 3);
}

}  // namespace tailrace::store
