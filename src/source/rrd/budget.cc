#include "source/rrd/budget.h"

#include <arrow/memory_pool.h>

#include "base/errors.h"

namespace tailrace::source::rrd {
namespace {

Budget*& budget_of_thread() {
  thread_local Budget* budget = nullptr;
  return budget;
}

class ChargingPool final : public arrow::ProxyMemoryPool {
 public:
  ChargingPool() : ProxyMemoryPool(arrow::default_memory_pool()) {}

  arrow::Status Allocate(int64_t size, int64_t alignment, uint8_t** out) override {
    ARROW_RETURN_NOT_OK(charge(size));
    return ProxyMemoryPool::Allocate(size, alignment, out);
  }
  arrow::Status Reallocate(int64_t old_size, int64_t new_size, int64_t alignment,
                           uint8_t** place) override {
    ARROW_RETURN_NOT_OK(charge(new_size - old_size));
    return ProxyMemoryPool::Reallocate(old_size, new_size, alignment, place);
  }

 private:
  static arrow::Status charge(int64_t bytes) {
    Budget* budget = budget_of_thread();
    if (budget == nullptr || bytes <= 0 || budget->charge(bytes).ok()) return arrow::Status::OK();
    return arrow::Status::OutOfMemory("the chunk's budget is used up");
  }
};

}  // namespace

Budget::Budget(uint64_t arrow_bytes)
    : arrow_bytes_(arrow_bytes), left_(allowance + most_growth * arrow_bytes) {
  budget_of_thread() = this;
}

Budget::~Budget() { budget_of_thread() = nullptr; }

Status Budget::charge(uint64_t count, uint64_t bytes_each) {
  uint64_t bytes = 0;
  is_exceeded_ |= __builtin_mul_overflow(count, bytes_each, &bytes) || bytes > left_;
  if (!is_exceeded_) left_ -= bytes;
  return status();
}

Status Budget::status() const {
  if (!is_exceeded_) return {};
  return damaged("a chunk's ", arrow_bytes_, " bytes of Arrow data would expand past the limit of ",
                 allowance >> 20, " MiB and ", most_growth, " times their size");
}

arrow::MemoryPool* Budget::pool() {
  static auto* const pool = new ChargingPool();
  return pool;
}

}  // namespace tailrace::source::rrd
