// The allocators that DuckDB uses, made to refuse what would take an untrusted query past its
// ceiling. DuckDB turns that into the query's error. Only a program may replace them, not a
// library.

#include <dlfcn.h>

#include <cstdlib>
#include <new>

#include "engine/query_ceiling.h"

using tailrace::engine::QueryCeiling;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return QueryCeiling::may_allocate(size) ? std::malloc(size) : nullptr;
}
void* operator new(size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// DuckDB's own jemalloc, which it calls through the dynamic linker.
extern "C" {

void* duckdb_je_malloc(size_t size) {
  static const auto next = reinterpret_cast<void* (*)(size_t)>(::dlsym(RTLD_NEXT, __func__));
  return QueryCeiling::may_allocate(size) ? next(size) : nullptr;
}

void* duckdb_je_realloc(void* memory, size_t size) {
  static const auto next = reinterpret_cast<void* (*)(void*, size_t)>(::dlsym(RTLD_NEXT, __func__));
  return QueryCeiling::may_allocate(size) ? next(memory, size) : nullptr;
}
}
