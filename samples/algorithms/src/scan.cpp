// The scans, and compaction, which is a scan of its test's results.
#include <algorithm>

#include "recipe.hpp"

namespace kiln {
namespace algorithms {
namespace {

/// Builds `file` on look_back.cl, for sums of `sum_size` bytes.
Kernel build_scan(Recipe& recipe, std::string_view file, Scan kind, bool in_place,
                  std::size_t sum_size, const Shape& shape) {
  constexpr std::size_t window_bytes = 4096;
  recipe.define("EXCLUSIVE", kind == Scan::exclusive ? 1U : 0U);
  recipe.define("IN_PLACE", in_place ? 1U : 0U);
  recipe.define("WINDOW", std::clamp<std::size_t>(window_bytes / sum_size, 2, shape.window));
  recipe.define("PATIENCE", shape.patience);
  recipe.define("LAST_FIRST", shape.last_first ? 1U : 0U);
  return recipe.build({"tile.cl", "look_back.cl", file}).kernel(0);
}

/// As look_back.cl lays it out. The queue clears it, so that each replay does.
Buffer<std::uint32_t> clear_board(const Queue& queue, std::size_t tiles, std::size_t sum_size) {
  const std::size_t entries = tiles > 1 ? 1 + tiles * divide_up(sum_size, 4) : 0;
  auto board = queue.device().allocate<std::uint32_t>(4 * entries);
  queue.fill(board, 0);
  return board;
}

/// Keeps the values whose elements of `tested` pass.
void compact(const Queue& queue, const Operands& operands, const RawBuffer& values,
             const RawBuffer& kept, const RawBuffer& count, const RawBuffer& tested,
             const Predicate& test) {
  const std::size_t n = operands.length(values, "values");
  const RawBuffer target = operands.first(kept, "kept", n);
  const RawBuffer counter = operands.first(count, "count", 1);
  if (values.type() != kept.type()) {
    operands.refuse("'values' are " + values.type().name() + " and 'kept' " + kept.type().name());
  }
  if (overlap(counter, target)) operands.refuse("'count' lies inside 'kept'");

  const Shape shape = shape_for(operands.device, Work::sums);
  Recipe recipe(operands, shape);
  recipe.test(tested.type(), test);
  recipe.define_words(element_size(values));
  const Kernel kernel =
      build_scan(recipe, "compact.cl", Scan::inclusive, /*in_place=*/false, 4, shape);
  if (n == 0) return queue.fill(counter.as<std::uint32_t>(), 0);

  const auto input = [&](const RawBuffer& buffer) {
    return operands.readable(buffer, overlap(buffer, target) || overlap(buffer, counter));
  };
  const RawBuffer from = input(values);
  const RawBuffer to = operands.readable(target);  // What follows the kept values must stay.
  const RawBuffer number = operands.writable(counter);
  queue.launch(kernel, recipe.range(n), (&tested == &values ? from : input(tested)).as<std::byte>(),
               n, from.as<std::byte>(), to.as<std::byte>(), number,
               clear_board(queue, recipe.tiles(n), 4));
  operands.deliver(to, target);
  operands.deliver(number, counter);
}

}  // namespace

void scan(const Queue& queue, const RawBuffer& values, const RawBuffer& results, const Operator& op,
          Scan kind, const Shape& shape) {
  const Operands operands(queue, "scan");
  const std::size_t n = operands.length(values, "values");
  const RawBuffer target = operands.first(results, "results", n);
  if (kind == Scan::exclusive && op.initial.empty()) {
    operands.refuse("an exclusive scan starts with the operator's initial value, and '" +
                    op.expression + "' has none");
  }

  Recipe recipe(operands, shape);
  recipe.combine(values.type(), target.type(), op);
  const std::size_t sum_size = computed_type(target.type()).size;
  const RawBuffer to = operands.writable(target);
  const bool in_place = has_device_fence(operands.device.info()) && values.same_allocation(to) &&
                        values.offset_bytes() == to.offset_bytes() &&
                        values.size_bytes() == to.size_bytes();
  const Kernel kernel = build_scan(recipe, "scan.cl", kind, in_place, sum_size, shape);
  if (n == 0) return;

  const RawBuffer from = operands.readable(values, overlap(values, to) && !in_place);
  queue.launch(kernel, recipe.range(n), from.as<std::byte>(), n, to.as<std::byte>(),
               clear_board(queue, recipe.tiles(n), sum_size));
  operands.deliver(to, target);
}

}  // namespace algorithms

void inclusive_scan(const Queue& queue, const RawBuffer& values, const RawBuffer& results,
                    const Operator& op) {
  using namespace algorithms;
  scan(queue, values, results, op, Scan::inclusive, shape_for(queue.device(), Work::sums));
}

void exclusive_scan(const Queue& queue, const RawBuffer& values, const RawBuffer& results,
                    const Operator& op) {
  using namespace algorithms;
  scan(queue, values, results, op, Scan::exclusive, shape_for(queue.device(), Work::sums));
}

void compact(const Queue& queue, const RawBuffer& values, const RawBuffer& kept,
             const Buffer<std::uint32_t>& count, const Predicate& test) {
  algorithms::compact(queue, {queue, "compact"}, values, kept, count, values, test);
}

void compact(const Queue& queue, const RawBuffer& values, const RawBuffer& kept,
             const Buffer<std::uint32_t>& count, const RawBuffer& flags) {
  const algorithms::Operands operands(queue, "compact");
  operands.check_length(flags, "flags", operands.length(values, "values"));
  if (flags.type().lanes != 1)
    operands.refuse("'flags' must be numbers, not " + flags.type().name());
  algorithms::compact(queue, operands, values, kept, count, flags, "x != 0");
}

}  // namespace kiln
