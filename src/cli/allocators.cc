// The allocators that DuckDB uses, made to refuse what would take an untrusted query past its
// ceiling. DuckDB turns that into the query's error. Only a program may replace them, not a
// library.

#include <dlfcn.h>

#include <cstdlib>
#include <new>

#include "engine/query_ceiling.h"

using tailrace::engine::QueryCeiling;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
void* operator new(size_t size) {
  if (void* memory = QueryCeiling::may_allocate(size) ? std::malloc(size) : nullptr) return memory;
  throw std::bad_alloc();
}
// These refuse nothing: simdjson asks them for many times a message's size, and touches little of
// it.
void* operator new(size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(size);
}
void* operator new[](size_t size, const std::nothrow_t& /*tag*/) noexcept {
  return std::malloc(size);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*size*/) noexcept { std::free(memory); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// DuckDB's vectors and buffers come from duckdb::Allocator, which its C API has no way to replace.
// It calls these two members through the dynamic linker, so the program's take their place. The
// test of served SQL fails if a later DuckDB does not.
#define TR_ALLOCATE_DATA "_ZN6duckdb9Allocator12AllocateDataEm"
#define TR_REALLOCATE_DATA "_ZN6duckdb9Allocator14ReallocateDataEPhmm"

// NOLINTBEGIN(misc-use-internal-linkage)
void* allocate_data(void* self, size_t size) asm(TR_ALLOCATE_DATA);
void* reallocate_data(void* self, void* data, size_t old_size, size_t size) asm(TR_REALLOCATE_DATA);
// NOLINTEND(misc-use-internal-linkage)

void* allocate_data(void* self, size_t size) {
  static void* const next = ::dlsym(RTLD_NEXT, TR_ALLOCATE_DATA);
  if (!QueryCeiling::may_allocate(size)) throw std::bad_alloc();
  return reinterpret_cast<decltype(&allocate_data)>(next)(self, size);
}

void* reallocate_data(void* self, void* data, size_t old_size, size_t size) {
  static void* const next = ::dlsym(RTLD_NEXT, TR_REALLOCATE_DATA);
  if (!QueryCeiling::may_allocate(size)) throw std::bad_alloc();
  return reinterpret_cast<decltype(&reallocate_data)>(next)(self, data, old_size, size);
}
