#include <fmt/format.h>

#include <cmath>
#include <kiln/support/text.hpp>

#include "commands.hpp"
#include "dense_files.hpp"

namespace kiln::sparse::command {
namespace {

struct ProductKind {
  const char* name;
  const char* description;
  std::size_t rank;
  bool takes_block;
};

constexpr auto product_kinds = std::to_array<ProductKind>({
    {"spmv", "Multiplies a matrix by a vector", 2, false},
    {"spmm", "Multiplies a matrix by a dense block", 2, true},
    {"ttv", "Multiplies a tensor of rank 3 by a vector, giving a dense matrix", 3, false},
});

struct ProductArguments {
  TensorArguments tensor;
  OptionalPath x;
  OptionalPath out;
  std::optional<std::size_t> dimension;
};

double euclidean_norm(const ValueArray& values) {
  long double squares = 0;  // Wide enough for the square of any double.
  for (std::size_t at = 0; at < values.size(); ++at) {
    squares += std::norm(std::complex<long double>(values[at]));
  }
  return static_cast<double>(std::sqrt(squares));
}

void run_product(const ProductKind& kind, const ProductArguments& arguments,
                 support::Context& context) {
  if (arguments.dimension >= kind.rank) {
    throw support::UsageError(fmt::format("--dimension must be from 0 to {}", kind.rank - 1));
  }
  support::CommandFiles files = arguments.tensor.files(context);
  if (arguments.x) files.reads("--x", *arguments.x);
  if (arguments.out) files.writes("--out", *arguments.out, array_format(*arguments.out));
  const std::size_t dimension = arguments.dimension.value_or(kind.rank - 1);
  const Operand operand("--x", arguments.x, arguments.tensor.claims());
  const Tensor tensor = arguments.tensor.load(kind.rank, operand, dimension, context.report);
  const ValueType type = tensor.format().value_type;
  const std::uint64_t size = tensor.sizes()[dimension];
  const ValueArray x = kind.takes_block ? operand.block(type, size) : operand.vector(type, size);

  const Device device = context.open_device();
  const DeviceTensor on_device(device, tensor, {.dimension = arguments.dimension});
  Seconds product_time{};
  const ValueArray y =
      on_device.multiply(x, kind.takes_block ? operand.columns() : 1, product_time);

  std::vector<std::uint64_t> shape = on_device.result_sizes();
  if (kind.takes_block) shape.push_back(operand.columns());
  if (arguments.out) context.try_writing([&] { write_array(*arguments.out, y, shape); });
  const double norm = euclidean_norm(y);
  context.report.set({{"device", device.info().selector},
                      {"shape", shape},
                      {"norm", norm},
                      {"planning_seconds", on_device.planning_time().count()},
                      {"product_seconds", product_time.count()}});
  context.say(fmt::format("{} in {}, {}, on {}", join_sizes(tensor.sizes()), tensor.format().name(),
                          to_string(type), device.name()));
  context.say(fmt::format("result of {} elements with norm {}", join_sizes(shape), norm));
  context.say(fmt::format("the product took {}, and planning {}",
                          support::format_seconds(product_time.count()),
                          support::format_seconds(on_device.planning_time().count())));
}

}  // namespace

void add_products(support::Command& program) {
  for (const ProductKind& kind : product_kinds) {
    const auto arguments = std::make_shared<ProductArguments>();
    support::Command& command = program.subcommand(kind.name, kind.description);
    arguments->tensor.add_to(command);
    support::Option& x = command.option(
        "--x", arguments->x,
        kind.takes_block ? "The block (.npy or .mtx)" : "The vector (.npy or .mtx). Default: ones");
    x.value_name("FILE").is_required = kind.takes_block;
    command.option("-o,--out", arguments->out, "Where to write the result (.npy or .mtx)")
        .value_name("FILE");
    command.option("--dimension", arguments->dimension,
                   "The dimension to sum over, from 0. Default: the last");
    command.action(
        [&kind, arguments](support::Context& context) { run_product(kind, *arguments, context); });
  }
}

}  // namespace kiln::sparse::command
