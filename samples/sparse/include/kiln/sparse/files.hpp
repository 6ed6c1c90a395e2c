#pragma once

#include <filesystem>
#include <kiln/sparse/coordinates.hpp>
#include <string>
#include <string_view>

// Matrix Market and FROSTT files, plain or gzipped. A file that is broken or ambiguous throws
// `ErrorCode::bad_format` with its name, the line and the cause; one that cannot be read or written
// throws another `kiln::Error`. All functions are thread-safe.
namespace kiln::sparse {

enum class Layout { coordinate, array };
enum class Field { real, integer, pattern, complex };
enum class Symmetry { general, symmetric, skew_symmetric, hermitian };

/// The words of a Matrix Market file's first line.
struct Banner {
  Layout layout = Layout::coordinate;
  Field field = Field::real;
  Symmetry symmetry = Symmetry::general;

  friend bool operator==(const Banner&, const Banner&) = default;
};

/// The banner's words, in the order of the enumerators.
inline constexpr std::array<std::string_view, 2> layout_names{"coordinate", "array"};
inline constexpr std::array<std::string_view, 4> field_names{"real", "integer", "pattern",
                                                             "complex"};
inline constexpr std::array<std::string_view, 4> symmetry_names{"general", "symmetric",
                                                                "skew-symmetric", "hermitian"};

constexpr std::string_view to_string(Layout word) { return layout_names.at(std::size_t(word)); }
constexpr std::string_view to_string(Field word) { return field_names.at(std::size_t(word)); }
constexpr std::string_view to_string(Symmetry word) { return symmetry_names.at(std::size_t(word)); }

struct TensorFile {
  Banner banner;  ///< A FROSTT file has the default one.
  /// In the file's order, with the mirror images that the symmetry implies. Duplicates are not
  /// summed yet.
  Coordinates coordinates;
};

/// Reads FROSTT from a name that ends in `.tns` or `.tns.gz`, and Matrix Market from any other,
/// such as a pipe's. A complex file makes `type` complex.
TensorFile read_tensor(const std::filesystem::path& file, ValueType type = ValueType::f64);

/// The same from memory. `name` is for messages.
TensorFile parse_matrix_market(std::string_view bytes, ValueType type = ValueType::f64,
                               std::string_view name = "matrix");
Coordinates parse_frostt(std::string_view bytes, ValueType type = ValueType::f64,
                         std::string_view name = "tensor");

/// Writes atomically, in the format that `read_tensor` expects of the name, gzipped if that ends in
/// `.gz`. Duplicates are summed, and values read back exactly.
///
/// Throws `ErrorCode::invalid_argument` if the file could not hold the tensor, such as a fraction
/// under `Field::integer` or an unsymmetric matrix under `Symmetry::symmetric`. Only
/// `Field::pattern` drops anything: the values. FROSTT takes no banner and ignores it.
void write_tensor(const std::filesystem::path& file, Coordinates coordinates, Banner banner);
/// The same with a general coordinate banner, real or complex as the values are.
void write_tensor(const std::filesystem::path& file, Coordinates coordinates);

/// The same text, in memory.
std::string format_matrix_market(Coordinates coordinates, Banner banner);
std::string format_frostt(Coordinates coordinates);

}  // namespace kiln::sparse
