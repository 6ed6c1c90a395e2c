#include <algorithm>
#include <bit>
#include <kiln/error.hpp>
#include <kiln/sparse/device_tensor.hpp>

#include "device/plan.hpp"
#include "device/sources.hpp"
#include "errors.hpp"

namespace kiln::sparse {
namespace {

/// As in kernels/tensor.h.
struct Shape {
  std::uint64_t slices;
  std::uint64_t fibers_per_slice;
  std::uint64_t entries_per_fiber;
  std::uint64_t slice_stride;
  std::uint64_t fiber_stride;
  std::uint64_t entry_stride;
};

Shape shape_of(const DeviceArrays& arrays, std::size_t summed_dimension) {
  const std::size_t rank = arrays.sizes.size();
  std::vector<std::uint64_t> strides(rank);
  std::uint64_t stride = 1;
  for (std::size_t dimension = rank; dimension-- > 0;) {
    if (dimension == summed_dimension) continue;
    strides[dimension] = stride;
    stride *= arrays.sizes[dimension];
  }
  const std::vector<std::size_t>& order = arrays.format.order;
  return {.slices = arrays.slices,
          .fibers_per_slice = arrays.sizes[order[rank - 2]],
          .entries_per_fiber = arrays.fiber_size(),
          .slice_stride = strides[order[0]],
          .fiber_stride = strides[order[rank - 2]],
          .entry_stride = strides[order[rank - 1]]};
}

void check_device(const DeviceInfo& device, ValueType type, bool needs_atomics) {
  if (!is_double(type) || (device.fp64 && (device.int64_atomics || !needs_atomics))) return;
  throw Error(ErrorCode::unsupported,
              device.name + (device.fp64 ? " lacks the 64-bit atomics that this order of levels "
                                           "needs in double precision; use csr or csf, or float"
                                         : " has no double precision; use float"));
}

void check_tile(const TileShape& tile) {
  const auto fits = [&](std::uint64_t each) {
    return each > 0 && each * tile.group <= largest(Width::u16);
  };
  if (tile.group >= 64 && std::has_single_bit(tile.group) && fits(tile.item_entries) &&
      fits(tile.item_fibers))
    return;
  refuse("a tile needs a group that is a power of two from 64, and 1 to 65535 entries and fibers");
}

std::uint64_t result_count(std::uint64_t rows, std::uint64_t columns) {
  std::uint64_t count = 0;
  if (!__builtin_mul_overflow(rows, columns, &count)) return count;
  throw Error(ErrorCode::out_of_memory,
              fmt::format("a dense result of {} x {} is too large for any memory", rows, columns));
}

/// How many columns of a block one group takes.
std::uint32_t lanes_for(std::uint64_t columns) {
  return std::bit_ceil(static_cast<std::uint32_t>(std::min<std::uint64_t>(columns, 32)));
}

std::uint64_t rounds_for(std::uint64_t columns) { return (columns - 1) / lanes_for(columns) + 1; }

}  // namespace

TileShape TileShape::best_for(const DeviceInfo& device, ValueType type) {
  const std::uint32_t group = std::min(128U, std::bit_floor(device.max_group_size));
  std::uint32_t item_entries = 8;
  // The pyramid and its gaps take a fifth more than the products.
  while (group * item_entries * device_type(type).size * 5 / 4 > device.local_memory &&
         item_entries > 1) {
    item_entries /= 2;
  }
  return {group, item_entries, 2};
}

DeviceTensor::DeviceTensor(const Device& device, const Tensor& tensor,
                           const ProductOptions& options)
    : device_(device) {
  prepare(upload_arrays(device, tensor), options);
}

DeviceTensor::DeviceTensor(const Device& device, const CsrArrays& matrix,
                           const ProductOptions& options)
    : device_(device) {
  device.finish();  // Any queue may still be writing the arrays.
  prepare(share_arrays(device, matrix), options);
}

void DeviceTensor::prepare(const DeviceArrays& arrays, const ProductOptions& options) {
  const std::size_t rank = arrays.sizes.size();
  const std::size_t dimension = options.dimension.value_or(rank - 1);
  if (dimension >= rank) {
    refuse("a tensor of rank {} has no dimension {}; they count from 0", rank, dimension);
  }
  value_type_ = arrays.format.value_type;
  operand_size_ = arrays.sizes[dimension];
  result_sizes_ = arrays.sizes;
  result_sizes_.erase(result_sizes_.begin() + dimension);
  for (const std::uint64_t size : result_sizes_) result_size_ = result_count(result_size_, size);

  const std::vector<std::size_t>& order = arrays.format.order;
  const std::size_t summed_level = std::ranges::find(order, dimension) - order.begin();
  const bool scatters = summed_level != rank - 1;
  check_device(device_.info(), value_type_, scatters);
  const TileShape tile = options.tile.value_or(TileShape::best_for(device_.info(), value_type_));
  check_tile(tile);
  group_ = tile.group;

  if (arrays.entries == 0 && arrays.unchecked == nullptr) return;
  const Plan plan =
      make_plan(device_, arrays, tile, scatters ? ScatteredReads::plain : options.scattered);
  planning_time_ = plan.time;
  if (arrays.entries == 0) return;

  writes_every_result_ = !scatters && arrays.fibers == result_size_;
  storage_ = {device_.upload(std::array{shape_of(arrays, dimension)}),
              arrays.slice_indices,
              arrays.fiber_pointers,
              arrays.fiber_indices,
              arrays.entry_pointers,
              plan.needs_full_indices ? arrays.entry_indices : device_.allocate_bytes(0),
              plan.codes,
              arrays.values};
  tiles_ = plan.tiles;
  long_fibers_ = plan.long_fibers;
  pieces_ = plan.pieces;

  const Program program = device_.build(
      product_source(arrays, summed_level, tile, plan).define("GPU", int{device_.info().is_gpu()}));
  if (scatters) {
    scatter_block_ = program.kernel("scatter_block");
  } else {
    multiply_vector_ = program.kernel("multiply_vector");
    multiply_block_ = program.kernel("multiply_block");
    add_pieces_ = program.kernel("add_pieces");
  }
}

void DeviceTensor::check_buffer(std::string_view name, const RawBuffer& buffer, std::uint64_t rows,
                                std::uint64_t columns) const {
  const Type type = device_type(value_type_);
  if (buffer.type().known() && buffer.type() != type) {
    refuse("{} holds {}, but the tensor holds {}", name, buffer.type().name(), type.name());
  }
  const std::uint64_t needed = result_count(rows, columns);
  if (buffer.size_bytes() / type.size != needed) {
    refuse("{} has {} elements, but the product needs {}", name, buffer.size_bytes() / type.size,
           needed);
  }
}

void DeviceTensor::multiply(const Queue& queue, const RawBuffer& x, const RawBuffer& y,
                            std::uint64_t columns) const {
  check_buffer("x", x, operand_size_, columns);
  check_buffer("y", y, result_size_, columns);
  if (y.empty()) return;
  if (!x.empty() && x.native_handle() == y.native_handle() &&
      x.offset_bytes() < y.offset_bytes() + y.size_bytes() &&
      y.offset_bytes() < x.offset_bytes() + x.size_bytes()) {
    refuse("x and y overlap; the product needs a buffer of its own");
  }

  if (!writes_every_result_) queue.fill_bytes(y, std::array<std::byte, sizeof(float)>{});
  if (scatter_block_) {
    launch(queue, scatter_block_, tiles_.size_bytes() / tile_bytes, rounds_for(columns),
           {tiles_, x, y, columns, lanes_for(columns)});
  } else if (multiply_vector_) {
    gather(queue, x, y, columns);
  }
}

void DeviceTensor::gather(const Queue& queue, const RawBuffer& x, const RawBuffer& y,
                          std::uint64_t columns) const {
  // Scratch memory from the pool, and not a member, lets several queues multiply at once.
  const RawBuffer pieces =
      device_.allocate_bytes(pieces_ * columns * device_type(value_type_).size);
  const std::uint64_t tiles = tiles_.size_bytes() / tile_bytes;
  if (columns == 1) {
    launch(queue, multiply_vector_, tiles, 1, {tiles_, x, y, pieces});
  } else {
    launch(queue, multiply_block_, tiles, rounds_for(columns),
           {tiles_, x, y, pieces, columns, lanes_for(columns)});
  }
  if (pieces_ == 0) return;
  launch(queue, add_pieces_, long_fibers_.size_bytes() / long_fiber_bytes, columns,
         {long_fibers_, pieces, y, columns});
}

void DeviceTensor::launch(const Queue& queue, const Kernel& kernel, std::uint64_t groups,
                          std::uint64_t rounds, std::initializer_list<Argument> arguments) const {
  std::vector<Argument> all(storage_.begin(), storage_.end());
  all.insert(all.end(), arguments);
  queue.launch_with(kernel, Range(groups * group_, rounds).group(group_), all);
}

ValueArray DeviceTensor::multiply(const ValueArray& x, std::uint64_t columns) const {
  Seconds time{};
  return multiply(x, columns, time);
}

ValueArray DeviceTensor::multiply(const ValueArray& x, std::uint64_t columns, Seconds& time) const {
  ValueArray y(value_type_, result_count(result_size_, columns));
  const RawBuffer operand = upload_bytes(device_, x.bytes(), device_type(x.type()));
  const RawBuffer result = device_.allocate_bytes(y.bytes().size(), device_type(value_type_));
  const Queue queue = device_.queue();
  time = queue.time([&] { multiply(queue, operand, result, columns); });
  result.read_bytes(0, y.writable_bytes());
  return y;
}

}  // namespace kiln::sparse
