#include "recipe.hpp"

namespace kiln {

void algorithms::reduce(const Queue& queue, const RawBuffer& values, const RawBuffer& result,
                        const Operator& op, const Shape& shape) {
  const Operands operands(queue, "reduce");
  std::size_t n = operands.length(values, "values");
  const RawBuffer target = operands.first(result, "result", 1);
  if (n == 0 && op.initial.empty()) {
    operands.refuse("there are no values, and the operator has no initial value");
  }

  const Type sum_type = computed_type(target.type());
  RawBuffer terms = operands.readable(values);
  Recipe recipe(operands, shape);
  recipe.combine(terms.type(), target.type(), op);
  const Kernel kernel = recipe.build({"tile.cl", "reduce.cl"}).kernel("reduce_tiles");
  for (; recipe.tiles(n) > 1; n = recipe.tiles(n)) {
    const RawBuffer sums =
        operands.device.allocate_bytes(recipe.tiles(n) * sum_type.size, sum_type);
    queue.launch(kernel, recipe.range(n), terms.as<std::byte>(), n, sums.as<std::byte>(), nullptr);
    // Values that were converted leave sums that need another kernel.
    if (terms.type() != sum_type) return reduce(queue, sums, target, op, shape);
    terms = sums;
  }
  const RawBuffer total = operands.writable(target);
  queue.launch(kernel, recipe.range(n), terms.as<std::byte>(), n, nullptr, total.as<std::byte>());
  operands.deliver(total, target);
}

void reduce(const Queue& queue, const RawBuffer& values, const RawBuffer& result,
            const Operator& op) {
  algorithms::reduce(queue, values, result, op, shape_for(queue.device(), algorithms::Work::sums));
}

}  // namespace kiln
