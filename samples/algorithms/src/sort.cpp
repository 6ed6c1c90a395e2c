#include <algorithm>

#include "recipe.hpp"

namespace kiln {
namespace algorithms {
namespace {

/// Each team counts each digit, and single work-items are too many for 256 counters each.
std::size_t digit_bits(const Shape& shape) { return shape.team == 1 && shape.group > 1 ? 4 : 8; }

/// Keys are sorted as bits, so a device needs no arithmetic of their type.
void define_keys(Recipe& recipe, const Type& key) {
  recipe.define("KEY", unsigned_type(key.size).name());
  if (is_floating(key.scalar)) {
    recipe.define("INFINITE_KEY", key.size == 2   ? "0x7c00"
                                  : key.size == 4 ? "0x7f800000"
                                                  : "0x7ff0000000000000");
  } else if (key != unsigned_type(key.size)) {
    recipe.define("SIGNED_KEY");
  }
}

/// As many as the shape asks for, if `move_keys` has the local memory.
std::size_t sort_rows(const DeviceInfo& info, const Shape& shape, std::size_t wide) {
  constexpr std::size_t most_declared = 47 << 10;  // Of CUDA's 48 KiB, drivers may use a little.
  const std::size_t teams = shape.group / shape.team;
  const std::size_t counters = 4 * (((teams + 1) << digit_bits(shape)) + teams);
  const std::size_t room = std::min<std::size_t>(info.local_memory - 64, most_declared) - counters;
  return std::min(shape.rows * 4 / wide, room / (shape.group * wide));
}

}  // namespace

void sort(const Queue& queue, const RawBuffer& keys, const RawBuffer* values, const Shape& shape) {
  const Operands operands(queue, "sort");
  const std::size_t n = operands.length(keys, "keys");
  const Type& key = keys.type();
  if (key.lanes != 1) operands.refuse("'keys' must be numbers, not " + key.name());
  if (values != nullptr) {
    operands.check_length(*values, "values", n);
    if (overlap(keys, *values)) operands.refuse("'keys' and 'values' overlap");
  }
  if (n < 2) return;

  const std::size_t value_size = values != nullptr ? element_size(*values) : 0;
  const std::size_t wide =
      std::max<std::size_t>({key.size, values != nullptr ? word_of(value_size).size : 0, 4});
  const std::size_t bits = digit_bits(shape);
  Recipe recipe(operands, shape);
  recipe.divide(sort_rows(operands.device.info(), shape, wide), 1);
  define_keys(recipe, key);
  recipe.define_words(value_size);
  recipe.define("WIDE", unsigned_type(wide).name());
  recipe.define("DIGIT_BITS", bits);
  const Program program = recipe.build({"sort.cl"});

  const std::size_t tiles = recipe.tiles(n);
  const auto starts = operands.device.allocate<std::uint32_t>(tiles > 1 ? tiles << bits : 0);
  const RawBuffer carried = values != nullptr ? *values : operands.device.allocate_bytes(0);
  RawBuffer new_keys = operands.scratch_like(keys);
  RawBuffer new_values = operands.scratch_like(carried);
  RawBuffer old_keys = operands.readable(keys);
  RawBuffer old_values = operands.readable(carried);
  for (std::size_t shift = 0; shift < 8 * key.size; shift += bits) {
    if (tiles > 1) {
      queue.launch(program.kernel("count_digits"), recipe.range(n), old_keys.as<std::byte>(), n,
                   shift, starts);
      exclusive_scan(queue, starts);
    }
    queue.launch(program.kernel("move_keys"), recipe.range(n), old_keys.as<std::byte>(),
                 old_values.as<std::byte>(), n, shift, starts, new_keys.as<std::byte>(),
                 new_values.as<std::byte>());
    std::swap(old_keys, new_keys);
    std::swap(old_values, new_values);
  }
  operands.deliver(old_keys, keys);
  operands.deliver(old_values, carried);
}

}  // namespace algorithms

void sort(const Queue& queue, const RawBuffer& keys) {
  algorithms::sort(queue, keys, nullptr, shape_for(queue.device(), algorithms::Work::keys));
}

void sort(const Queue& queue, const RawBuffer& keys, const RawBuffer& values) {
  algorithms::sort(queue, keys, &values, shape_for(queue.device(), algorithms::Work::pairs));
}

}  // namespace kiln
