#include "operands.hpp"

#include <algorithm>
#include <cstdint>

namespace kiln::algorithms {

std::size_t element_size(const RawBuffer& buffer) {
  return std::max<std::size_t>(buffer.type().size, 1);
}

bool overlap(const RawBuffer& a, const RawBuffer& b) {
  return a.same_allocation(b) && a.offset_bytes() < b.offset_bytes() + b.size_bytes() &&
         b.offset_bytes() < a.offset_bytes() + a.size_bytes();
}

Operands::Operands(const Queue& queue, std::string_view action)
    : device(queue.device()), queue_(queue), action_(action) {}

void Operands::refuse(const std::string& cause, ErrorCode code) const {
  throw Error(code, join("cannot ", action_, ": ", cause));
}

std::size_t Operands::length(const RawBuffer& buffer, std::string_view name) const {
  if (!buffer.same_allocation(buffer)) {
    refuse(join("'", name, "' was never allocated, or was moved from"));
  }
  if (buffer.device() != device) {
    refuse(join("'", name, "' is on ", buffer.device().info().selector, " and the queue on ",
                device.info().selector, "; copy it over with copy_to"));
  }
  if (buffer.size_bytes() % element_size(buffer) != 0) {
    refuse(join("the ", buffer.size_bytes(), " bytes of '", name, "' are not a whole number of ",
                buffer.type().name()));
  }
  const std::size_t count = buffer.size_bytes() / element_size(buffer);
  if (count > UINT32_MAX) {
    refuse(join("'", name, "' has ", count,
                " elements, and the most is 2^32 - 1; work on views of it"));
  }
  return count;
}

void Operands::check_length(const RawBuffer& buffer, std::string_view name,
                            std::size_t wanted) const {
  if (const std::size_t count = length(buffer, name); count != wanted) {
    refuse(join("'", name, "' has ", count, " elements, and must have ", wanted));
  }
}

RawBuffer Operands::first(const RawBuffer& buffer, std::string_view name, std::size_t count) const {
  if (const std::size_t room = length(buffer, name); room < count) {
    refuse(join("'", name, "' has ", room, " elements, and needs room for ", count));
  }
  return buffer.view_bytes(0, count * element_size(buffer));
}

bool Operands::is_aligned(const RawBuffer& buffer) const {
  constexpr std::uint32_t widest_load = 16;
  return buffer.offset_bytes() % std::max(device.info().view_alignment, widest_load) == 0;
}

RawBuffer Operands::scratch_like(const RawBuffer& buffer) const {
  return device.allocate_bytes(buffer.size_bytes(), buffer.type());
}

RawBuffer Operands::readable(const RawBuffer& buffer, bool needed) const {
  if (!needed && is_aligned(buffer)) return buffer;
  RawBuffer copy = scratch_like(buffer);
  queue_.copy(buffer, copy);
  return copy;
}

RawBuffer Operands::writable(const RawBuffer& buffer) const {
  return is_aligned(buffer) ? buffer : scratch_like(buffer);
}

void Operands::deliver(const RawBuffer& written, const RawBuffer& buffer) const {
  if (!written.same_allocation(buffer)) queue_.copy(written, buffer);
}

}  // namespace kiln::algorithms
