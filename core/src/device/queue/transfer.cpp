#include "device/queue/transfer.hpp"

#include <fmt/format.h>

#include "base/handle_internals.hpp"
#include "device/queue/enqueue.hpp"
#include "device/queue/staging.hpp"

namespace kiln::detail {
namespace {

using backend::row_bytes_of;

/// `a * b + c`, or the largest number if that overflows.
std::uint64_t saturated_mad(std::uint64_t a, std::uint64_t b, std::uint64_t c = 0) {
  std::uint64_t result = 0;
  return __builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result)
             ? UINT64_MAX
             : result;
}

std::int64_t as_given(std::uint64_t number) { return static_cast<std::int64_t>(number); }

bool sides_overlap(const kiln_abi_transfer& transfer) {
  const auto& [size, from, to, extent, texel_bytes] = transfer;
  if (from.image != to.image || from.buffer != to.buffer) return false;
  if (from.image != nullptr) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const auto [low, high] = std::minmax(from.origin[axis], to.origin[axis]);
      if (high - low >= extent[axis]) return false;
    }
    return true;
  }
  // Each side's rows ascend, so one pass over both finds any two that meet.
  const std::uint64_t height = extent[1];
  const std::uint64_t rows = height * extent[2];
  const auto start = [&](const kiln_abi_place& side, std::uint64_t row) {
    return side.offset + row % height * side.row_pitch + row / height * side.slice_pitch;
  };
  for (std::uint64_t read = 0, written = 0; read < rows && written < rows;) {
    const std::uint64_t a = start(from, read);
    const std::uint64_t b = start(to, written);
    if ((a < b ? b - a : a - b) < row_bytes_of(transfer)) return true;
    ++(a < b ? read : written);
  }
  return false;
}

bool in_one_buffer(const kiln_abi_transfer& transfer) {
  return transfer.from.buffer != nullptr && transfer.from.buffer == transfer.to.buffer;
}

/// Pitches that nothing steps by become those of a box with no gaps.
void drop_unused_pitches(kiln_abi_transfer& transfer) {
  for (kiln_abi_place* side : {&transfer.from, &transfer.to}) {
    if (transfer.extent[1] == 1 || side->image != nullptr) side->row_pitch = row_bytes_of(transfer);
    if (transfer.extent[2] == 1 || side->image != nullptr)
      side->slice_pitch = side->row_pitch * transfer.extent[1];
  }
}

kiln_abi_status issue_run(const kiln_abi_plugin& table, kiln_abi_queue* queue,
                          const kiln_abi_place& from, const kiln_abi_place& to,
                          std::uint64_t bytes) {
  if (from.buffer == nullptr)
    return table.queue_write(queue, to.buffer, to.offset, from.host, bytes);
  if (to.buffer == nullptr)
    return table.queue_read(queue, from.buffer, from.offset, to.host, bytes);
  return table.queue_copy(queue, from.buffer, from.offset, to.buffer, to.offset, bytes);
}

/// Gives the plugin what its contract allows whole, and the rest by slices or by rows.
kiln_abi_status issue_transfer(const kiln_abi_plugin& table, kiln_abi_queue* queue,
                               kiln_abi_transfer transfer) {
  drop_unused_pitches(transfer);
  const auto& [size, from, to, extent, texel_bytes] = transfer;
  const bool has_image = from.image != nullptr || to.image != nullptr;
  const std::uint64_t row = row_bytes_of(transfer);
  const std::uint64_t slice = row * extent[1];
  if (!has_image && from.slice_pitch == slice && to.slice_pitch == slice) {
    return issue_run(table, queue, from, to, slice * extent[2]);
  }
  const bool fits_contract =
      from.slice_pitch % from.row_pitch == 0 && to.slice_pitch % to.row_pitch == 0 &&
      (!in_one_buffer(transfer) ||
       (from.row_pitch == to.row_pitch && from.slice_pitch == to.slice_pitch));
  if (fits_contract && table.queue_transfer != nullptr) {
    const kiln_abi_status status = table.queue_transfer(queue, &transfer);
    if (status != KILN_ABI_ABSENT || has_image) return status;
  }
  const bool by_slices = extent[2] > 1;
  for (std::uint64_t step = 0; step < extent[by_slices ? 2 : 1]; ++step) {
    const std::uint64_t y = by_slices ? 0 : step;
    const std::uint64_t z = by_slices ? step : 0;
    const kiln_abi_status status = issue_transfer(
        table, queue,
        backend::part_of(transfer, {0, y, z}, {extent[0], by_slices ? extent[1] : 1, 1}));
    if (status != KILN_ABI_OK) return status;
  }
  return KILN_ABI_OK;
}

}  // namespace

std::string size_text(const Size3& size) {
  std::string text = std::to_string(as_given(size[0]));
  if (size[1] != 1 || size[2] != 1) text += fmt::format("x{}", as_given(size[1]));
  if (size[2] != 1) text += fmt::format("x{}", as_given(size[2]));
  return text;
}

std::string position_text(const Size3& position) {
  return fmt::format("({}, {}, {})", as_given(position[0]), as_given(position[1]),
                     as_given(position[2]));
}

kiln_abi_place LinearBox::place(const Placement& placement, std::uint64_t room,
                                std::string_view holder) const {
  const auto& [origin, given_row, given_slice] = placement;
  const auto refusal = [&](const std::string& cause) {
    return Error(ErrorCode::invalid_argument,
                 fmt::format("{} {} at {} do not fit in {}: {}", size_text(size), items,
                             position_text(placement.origin), holder, cause));
  };
  const std::uint64_t row = given_row != 0 ? given_row : size[0];
  const std::uint64_t slice = given_slice != 0 ? given_slice : saturated_mad(row, size[1]);
  if (given_row != 0 && saturated_mad(1, origin[0], size[0]) > row) {
    throw refusal(fmt::format("its row pitch is {} {}", as_given(row), items));
  }
  if (given_slice != 0 && saturated_mad(row, saturated_mad(1, origin[1], size[1])) > slice) {
    throw refusal(
        fmt::format("its slice pitch of {} {} holds {} rows", as_given(slice), items, slice / row));
  }
  const std::uint64_t first =
      saturated_mad(origin[2], slice, saturated_mad(origin[1], row, origin[0]));
  const std::uint64_t length =
      saturated_mad(size[2] - 1, slice, saturated_mad(size[1] - 1, row, size[0]));
  if (const std::uint64_t end = saturated_mad(1, first, length); end > room / item_bytes) {
    throw refusal(fmt::format("it has {} {}, and {}", room / item_bytes, items,
                              end == UINT64_MAX ? "a number is negative or far too large"
                                                : fmt::format("they need {}", end)));
  }
  return {.offset = first * item_bytes,
          .row_pitch = row * item_bytes,
          .slice_pitch = slice * item_bytes};
}

kiln_abi_place LinearBox::in_buffer(const RawBuffer& buffer, const Placement& placement) const {
  HandleInternals::check_not_moved(buffer);
  kiln_abi_place side = place(placement, buffer.size_bytes(), "the buffer");
  side.buffer = HandleInternals::memory(buffer)->handle();
  side.offset += buffer.offset_bytes();
  return side;
}

kiln_abi_place LinearBox::on_host(std::span<const std::byte> host,
                                  const Placement& placement) const {
  kiln_abi_place side = place(placement, host.size(), "the host's memory");
  side.host = const_cast<std::byte*>(host.data()) + std::exchange(side.offset, 0);
  return side;
}

kiln_abi_status issue(const kiln_abi_plugin& table, kiln_abi_queue* queue,
                      const TransferCommand& command) {
  return issue_transfer(table, queue, command.transfer);
}

void enqueue_transfer(QueueState& queue, std::string_view name, const kiln_abi_place& from,
                      const kiln_abi_place& to, const Size3& size, std::uint64_t item_bytes) {
  kiln_abi_transfer transfer{sizeof transfer, from, to, {size[0], size[1], size[2]}, 1};
  if (from.image != nullptr || to.image != nullptr) {
    transfer.texel_bytes = item_bytes;
  } else {
    transfer.extent[0] *= item_bytes;
  }
  if (sides_overlap(transfer)) {
    throw Error(ErrorCode::invalid_argument,
                "cannot copy between regions that overlap; copy through another buffer");
  }
  enqueue_transfer(queue, name, transfer);
}

void enqueue_transfer(QueueState& queue, std::string_view name, const kiln_abi_transfer& transfer) {
  const std::uint64_t bytes = backend::bytes_of(transfer);
  Staging& staging = queue.device().staging();
  if (queue.recording() != nullptr || !staging.suits(transfer))
    return enqueue_command(queue, name, TransferCommand{transfer, bytes});
  queue.submit({"copy", name, "bytes", bytes}, [&](kiln_abi_queue* handle) {
    staging.move(queue, handle, transfer);
    return KILN_ABI_OK;
  });
}

}  // namespace kiln::detail
