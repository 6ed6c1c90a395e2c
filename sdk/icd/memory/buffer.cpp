// Creating buffers and sub-buffers.
#include "memory/entries.hpp"
#include "memory/flags.hpp"
#include "memory/mem.hpp"

namespace kiln::icd {
namespace {

cl_mem create_buffer_with_properties(cl_context handle, const cl_mem_properties* properties,
                                     cl_mem_flags flags, std::size_t size, void* host) {
  Context& context = Context::from(handle);
  MemDescription buffer{flags, size, host, {properties, {}, CL_INVALID_PROPERTY}};
  check_memory_flags(flags);
  std::uint64_t most = 0;
  for (const Device* device : context.devices()) {
    most = std::max(most, device->info().max_allocation);
  }
  if (size == 0 || size > most) {
    fail(CL_INVALID_BUFFER_SIZE, "a buffer has from 1 to {} bytes, not {}", most, size);
  }
  check_host_pointer(flags, host);
  return make<Mem>(context, std::move(buffer))->hand_out();
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host) {
  return create_buffer_with_properties(context, nullptr, flags, size, host);
}

cl_mem create_sub_buffer(cl_mem handle, cl_mem_flags flags, cl_buffer_create_type type,
                         const void* region) {
  Mem& parent = Mem::from(handle);
  if (parent.is_image() || parent.parent() != nullptr) {
    fail(CL_INVALID_MEM_OBJECT, "{} has no sub-buffers",
         parent.is_image() ? "an image" : "a sub-buffer");
  }
  check_memory_flags(flags);
  flags = inherit_flags(flags, parent);
  if (type != CL_BUFFER_CREATE_TYPE_REGION || region == nullptr) {
    fail(CL_INVALID_VALUE, "a sub-buffer needs CL_BUFFER_CREATE_TYPE_REGION and a region");
  }
  const auto [origin, size] = *static_cast<const cl_buffer_region*>(region);
  if (size == 0) fail(CL_INVALID_BUFFER_SIZE, "a sub-buffer has at least 1 byte");
  parent.require_holds(origin, size);
  std::size_t alignment = SIZE_MAX;
  for (const Device* device : parent.context().devices()) {
    alignment = std::min(alignment, device->sub_buffer_alignment());
  }
  if (origin % alignment != 0) {
    fail(CL_MISALIGNED_SUB_BUFFER_OFFSET,
         "a sub-buffer starts at a multiple of {} bytes, not at {}", alignment, origin);
  }
  return make<Mem>(parent, origin, MemDescription{flags, size})->hand_out();
}

}  // namespace

void add_buffer_entries(cl_icd_dispatch& table) {
  KILN_ICD_ENTRY(table, clCreateBuffer, create_buffer);
  KILN_ICD_ENTRY(table, clCreateBufferWithProperties, create_buffer_with_properties);
  KILN_ICD_ENTRY(table, clCreateSubBuffer, create_sub_buffer);
}

}  // namespace kiln::icd
