#include <cstdlib>
#include <new>

#include "launch.hpp"

namespace kiln::bench::launch {
namespace {

thread_local std::uint64_t allocations_so_far = 0;

}  // namespace

std::uint64_t heap_allocations() { return allocations_so_far; }

}  // namespace kiln::bench::launch

void* operator new(std::size_t bytes) {
  ++kiln::bench::launch::allocations_so_far;
  if (void* memory = std::malloc(bytes > 0 ? bytes : 1)) return memory;
  throw std::bad_alloc();
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
