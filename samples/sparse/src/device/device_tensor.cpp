#include <algorithm>
#include <bit>
#include <kiln/error.hpp>
#include <kiln/sparse/device_tensor.hpp>

#include "device/sources.hpp"
#include "device/tiles.hpp"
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

Shape shape_of(const Tensor& tensor, std::size_t summed_dimension) {
  std::vector<std::uint64_t> strides(tensor.rank());
  std::uint64_t stride = 1;
  for (std::size_t dimension = tensor.rank(); dimension-- > 0;) {
    if (dimension == summed_dimension) continue;
    strides[dimension] = stride;
    stride *= tensor.sizes()[dimension];
  }
  const std::vector<std::size_t>& order = tensor.format().order;
  const std::size_t last = tensor.rank() - 1;
  return {.slices = tensor.positions(1),
          .fibers_per_slice = tensor.levels()[last - 1].size(),
          .entries_per_fiber = tensor.levels()[last].size(),
          .slice_stride = strides[order[0]],
          .fiber_stride = strides[order[last - 1]],
          .entry_stride = strides[order[last]]};
}

RawBuffer upload_bytes(const Device& device, std::span<const std::byte> bytes, Type type = {}) {
  RawBuffer buffer = device.allocate_bytes(bytes.size(), type);
  buffer.write_bytes(0, bytes);
  return buffer;
}

std::vector<RawBuffer> upload_storage(const Device& device, const Tensor& tensor,
                                      const Shape& shape, const Plan& plan) {
  const auto upload_if = [&](bool needed, const IndexArray& array) {
    return upload_bytes(device, needed ? array.bytes() : std::span<const std::byte>());
  };
  const bool has_slices = tensor.rank() == 3;
  const Level& fibers = tensor.levels()[tensor.rank() - 2];
  const Level& entries = tensor.levels().back();
  return {device.upload(std::array{shape}),
          upload_if(has_slices, tensor.levels().front().indices()),
          upload_if(has_slices, fibers.pointers()),
          upload_if(true, fibers.indices()),
          upload_if(true, entries.pointers()),
          upload_if(plan.needs_full_indices, entries.indices()),
          device.upload(plan.short_indices),
          upload_bytes(device, tensor.values().bytes())};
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
    : device_(device), value_type_(tensor.format().value_type) {
  tensor.require_finished();
  const std::size_t rank = tensor.rank();
  if (rank != 2 && rank != 3) refuse("products need a tensor of rank 2 or 3, not {}", rank);
  const std::size_t dimension = options.dimension.value_or(rank - 1);
  if (dimension >= rank) {
    refuse("a tensor of rank {} has no dimension {}; they count from 0", rank, dimension);
  }
  operand_size_ = tensor.sizes()[dimension];
  result_sizes_ = tensor.sizes();
  result_sizes_.erase(result_sizes_.begin() + dimension);
  for (const std::uint64_t size : result_sizes_) result_size_ = result_count(result_size_, size);

  const std::vector<std::size_t>& order = tensor.format().order;
  const std::size_t summed_level = std::ranges::find(order, dimension) - order.begin();
  const bool scatters = summed_level != rank - 1;
  check_device(device.info(), value_type_, scatters);
  const TileShape tile = options.tile.value_or(TileShape::best_for(device.info(), value_type_));
  check_tile(tile);
  group_ = tile.group;

  const auto start = std::chrono::steady_clock::now();
  const Plan plan = make_plan(tensor, tile);
  planning_time_ = std::chrono::steady_clock::now() - start;
  if (plan.tiles.empty()) return;

  writes_every_result_ = !scatters && tensor.positions(rank - 1) == result_size_;
  storage_ = upload_storage(device, tensor, shape_of(tensor, dimension), plan);
  tiles_ = device.upload(plan.tiles);
  long_fibers_ = device.upload(plan.long_fibers);
  pieces_ = plan.pieces;

  const Program program =
      device.build(product_source(tensor, summed_level, tile, !plan.short_indices.empty())
                       .define("GPU", int{device.info().is_gpu()}));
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
    launch(queue, scatter_block_, tiles_.size_bytes() / sizeof(Tile), rounds_for(columns),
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
  const std::uint64_t tiles = tiles_.size_bytes() / sizeof(Tile);
  if (columns == 1) {
    launch(queue, multiply_vector_, tiles, 1, {tiles_, x, y, pieces});
  } else {
    launch(queue, multiply_block_, tiles, rounds_for(columns),
           {tiles_, x, y, pieces, columns, lanes_for(columns)});
  }
  if (pieces_ == 0) return;
  launch(queue, add_pieces_, long_fibers_.size_bytes() / sizeof(LongFiber), columns,
         {long_fibers_, pieces, y, columns});
}

void DeviceTensor::launch(const Queue& queue, const Kernel& kernel, std::uint64_t groups,
                          std::uint64_t rounds, std::initializer_list<Argument> arguments) const {
  std::vector<Argument> all(storage_.begin(), storage_.end());
  all.insert(all.end(), arguments);
  queue.launch_with(kernel, Range(groups * group_, rounds).group(group_), all);
}

ValueArray DeviceTensor::multiply(const ValueArray& x, std::uint64_t columns) const {
  ValueArray y(value_type_, result_count(result_size_, columns));
  const RawBuffer operand = upload_bytes(device_, x.bytes(), device_type(x.type()));
  const RawBuffer result = device_.allocate_bytes(y.bytes().size(), device_type(value_type_));
  multiply(device_.queue(), operand, result, columns);
  result.read_bytes(0, y.writable_bytes());
  return y;
}

}  // namespace kiln::sparse
