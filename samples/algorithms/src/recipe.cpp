#include "recipe.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <kiln/algorithms/embedded.hpp>

#include "recent.hpp"

namespace kiln::algorithms {
namespace {

/// The lowest and highest value of each `Scalar`, in its order.
constexpr auto extremes = std::to_array<std::array<std::string_view, 2>>({
    {"", ""},
    {"CHAR_MIN", "CHAR_MAX"},
    {"0", "UCHAR_MAX"},
    {"SHRT_MIN", "SHRT_MAX"},
    {"0", "USHRT_MAX"},
    {"INT_MIN", "INT_MAX"},
    {"0", "UINT_MAX"},
    {"LONG_MIN", "LONG_MAX"},
    {"0", "ULONG_MAX"},
    {"-INFINITY", "INFINITY"},
    {"-INFINITY", "INFINITY"},
    {"-INFINITY", "INFINITY"},
});

/// Whether every device with its scalar has the type under its name.
bool is_built_in(const Type& type) {
  const bool is_vector = type.lanes == 3 || (std::has_single_bit(type.lanes) && type.lanes <= 16);
  return type.lanes == 1 ||
         (is_vector && type.scalar != Scalar::f16 && type == Type::of(type.scalar, type.lanes));
}

}  // namespace

Type unsigned_type(std::size_t bytes) {
  constexpr std::array scalars{Scalar::u8, Scalar::u16, Scalar::u32, Scalar::u64};
  return Type::of(scalars.at(std::countr_zero(bytes)));
}

Type word_of(std::size_t element_size) {
  return unsigned_type(std::size_t{1} << std::countr_zero(element_size | 8));
}

Type computed_type(const Type& stored) { return stored == type_of<Half> ? type_of<float> : stored; }

void Recipe::declare_t(const Type& type, const std::string& definitions) {
  if (!type.known()) operands_.refuse("a buffer has no element type; give it one with as<T>()");
  if (is_built_in(type)) {
    const auto& [lowest, highest] = extremes.at(static_cast<std::size_t>(type.scalar));
    source_.add_string(join("typedef ", type.name(), " T;\n#define T_LOWEST ((T)(", lowest,
                            "))\n#define T_HIGHEST ((T)(", highest, "))"),
                       "type");
  } else if (definitions.empty()) {
    operands_.refuse(join("OpenCL C has no type for these elements (", type.name(), ", ", type.size,
                          " bytes each); give definitions that typedef T"));
  }
  source_.add_string(definitions, "definitions");
  source_.add_string(join("typedef char T_must_have_", type.size, "_bytes[sizeof(T) == ", type.size,
                          " ? 1 : -1];"),
                     "size");
}

// The expression is a piece of its own, so that the compiler's messages give its name and columns.
void Recipe::add_function(std::string_view head, std::string_view name,
                          const std::string& expression) {
  source_.add_string(join("static inline ", head, " { return ("), join(name, "-start"))
      .add_string(expression, name)
      .add_string("); }", join(name, "-end"));
}

void Recipe::define_stored(const std::string& macro, const Type& type, std::size_t pack) {
  if (type.scalar == Scalar::f64 && !operands_.device.info().fp64) {
    operands_.refuse(operands_.device.name() + " has no double precision", ErrorCode::unsupported);
  }
  const bool is_half = type == type_of<Half>;
  const std::string name = is_half ? "ushort" : is_built_in(type) ? type.name() : "T";
  if (is_half) define("HALF_" + macro);
  define(macro, name);
  define(macro + "_PACK", pack > 1 ? name + std::to_string(pack) : name);
}

void Recipe::combine(const Type& input, const Type& output, const Operator& op) {
  const Type type = computed_type(output);
  if (input != output && (input.lanes != 1 || output.lanes != 1)) {
    operands_.refuse(join("the values are ", input.name(), " and the output is ", output.name(),
                          "; only numbers convert"));
  }
  subject_ = join("the operator '", op.expression, "'");
  declare_t(type, op.definitions);
  add_function("T kiln_operator(T a, T b)", "operator", op.expression);
  define("HAS_OPERATOR");
  if (!op.initial.empty()) {
    subject_ += join(" with the initial value '", op.initial, "'");
    add_function("T kiln_initial(void)", "initial", op.initial);
    define("HAS_INITIAL");
  }
  subject_ += " does not compile for " + type.name();

  const std::size_t widest = std::max<std::size_t>({input.size, type.size, 4});
  const std::size_t pack = type.lanes == 1 ? 16 / widest : 1;
  divide(shape_.rows / divide_up(widest, 16), pack);
  define_stored("INPUT", input, pack);
  define_stored("OUTPUT", output, pack);
}

void Recipe::test(const Type& input, const Predicate& predicate) {
  const Type type = computed_type(input);
  subject_ = join("the test '", predicate.expression, "' does not compile for ", type.name());
  declare_t(type, predicate.definitions);
  add_function("bool kiln_test(T x, uint i)", "test", predicate.expression);
  divide(2 * shape_.rows, 1);
  define_stored("INPUT", input, 1);
  define("OUTPUT", "uint");
}

void Recipe::divide(std::size_t rows, std::size_t pack) {
  rows = std::max<std::size_t>(rows, 2);
  tile_ = shape_.group * rows * pack;
  define("GROUP", shape_.group);
  define("TEAM", shape_.team);
  define("ROWS", rows);
  define("PACK", pack);
}

void Recipe::define(std::string_view name, std::string_view value) {
  macros_ += join("#undef ", name, "\n#define ", name, " ", value, "\n");
}

void Recipe::define_words(std::size_t element_size) {
  const Type word = word_of(element_size);
  define("WORD", word.name());
  define("WORDS", element_size / word.size);
}

Program Recipe::build(std::initializer_list<std::string_view> files) {
  source_.add_string(macros_, "macros");
  std::string key;
  for (const Source::Piece& piece : source_.pieces())
    key += join(piece.text.size(), ":", piece.text);
  for (const std::string_view file : files) key += file;
  try {
    return recent_program(operands_.device, std::move(key), [&] {
      source_.add_string(embedded_file("group.cl"), "group.cl");
      for (const std::string_view file : files) source_.add_string(embedded_file(file), file);
      // No caller sees the log, and PoCL counts its warnings on standard error.
      return operands_.device.build(source_.option("-w"));
    });
  } catch (const Error& error) {
    if (error.code() != ErrorCode::build_failed || subject_.empty()) throw;
    operands_.refuse(subject_ + '\n' + error.what(), error.code());
  }
}

Range Recipe::range(std::size_t elements) const {
  return Range(std::max<std::size_t>(tiles(elements), 1) * shape_.group).group(shape_.group);
}

}  // namespace kiln::algorithms
