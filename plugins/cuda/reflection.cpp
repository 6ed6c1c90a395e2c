#include "reflection.hpp"

#include <cxxabi.h>

#include <algorithm>
#include <memory>
#include <set>

#include "source_text.hpp"

namespace kiln::cuda {
namespace {

struct CppScalar {
  std::string_view spelling;
  std::string_view vector_stem;  ///< `uint` for `uint4`.
  Scalar scalar;
};

constexpr auto cpp_scalars = std::to_array<CppScalar>({
    {"bool", "", Scalar::u8},
    {"char", "char", Scalar::i8},
    {"signed char", "", Scalar::i8},
    {"unsigned char", "uchar", Scalar::u8},
    {"short", "short", Scalar::i16},
    {"unsigned short", "ushort", Scalar::u16},
    {"int", "int", Scalar::i32},
    {"unsigned", "", Scalar::u32},
    {"unsigned int", "uint", Scalar::u32},
    {"long", "long", Scalar::i64},
    {"long long", "longlong", Scalar::i64},
    {"unsigned long", "ulong", Scalar::u64},
    {"unsigned long long", "ulonglong", Scalar::u64},
    {"size_t", "", Scalar::u64},
    {"__half", "__half", Scalar::f16},
    {"float", "float", Scalar::f32},
    {"double", "double", Scalar::f64},
});

/// Unknown unless `name` is a built-in scalar or vector. CUDA's `float3` has no padding.
Type cpp_type(std::string_view name) {
  for (const CppScalar& row : cpp_scalars) {
    if (name == row.spelling) return Type::of(row.scalar);
    const auto lanes = static_cast<std::uint32_t>(name.empty() ? 0 : name.back() - '0');
    if (lanes >= 1 && lanes <= 4 && !row.vector_stem.empty() &&
        name.substr(0, name.size() - 1) == row.vector_stem) {
      return {row.scalar, lanes, std::uint64_t{info(row.scalar).size} * lanes};
    }
  }
  return {};
}

std::string without_qualifiers(Tokens type) {
  constexpr auto qualifiers =
      std::to_array<std::string_view>({"const", "volatile", "restrict", "__restrict",
                                       "__restrict__", "__grid_constant__", "struct"});
  std::string text;
  for (const std::string_view token : type) {
    if (std::ranges::count(qualifiers, token) > 0) continue;
    if (!text.empty() && is_word(token) && (is_word(&text.back()) || text.back() == ','))
      text += ' ';
    text += token;
  }
  return text;
}

/// Adds to what the PTX shows of a parameter. Leaves it opaque if the two disagree.
void apply_cpp_type(Parameter& parameter, const std::string& name) {
  if (name.empty()) return;
  parameter.type_name = name;
  if (name.ends_with('*') || name.ends_with('&')) {
    if (parameter.type.size != 8) return;
    parameter.kind = ParameterKind::buffer;
    parameter.type = cpp_type(name.substr(0, name.size() - 1));
  } else if (const Type type = cpp_type(name); type.size == parameter.type.size) {
    parameter.kind = ParameterKind::value;
    parameter.type = type;
  }
}

/// The demangled name and parameter list; just the name for an `extern "C"` kernel.
struct Signature {
  std::string name;
  std::string parameters;

  explicit Signature(const std::string& symbol) : name(symbol) {
    if (!symbol.starts_with("_Z")) return;
    const std::unique_ptr<char, void (*)(void*)> demangled(
        abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
    std::string text = demangled ? demangled.get() : "";
    if (!text.ends_with(')')) return;
    std::size_t open = text.size() - 1;
    for (int depth = 1; depth > 0 && open > 0;) {
      --open;
      depth += text[open] == ')' ? 1 : text[open] == '(' ? -1 : 0;
    }
    parameters = text.substr(open);
    name = text.substr(0, open);
    for (const std::string_view noise : {"void ", "(anonymous namespace)::"}) {
      if (name.starts_with(noise)) name.erase(0, noise.size());
    }
  }

  /// Without namespaces and template arguments.
  [[nodiscard]] std::string identifier() const {
    const std::string qualified = name.substr(0, name.find('<'));
    return qualified.substr(qualified.rfind(':') + 1);
  }
};

/// What the source's text says of its kernels, before preprocessing.
class Declarations {
 public:
  explicit Declarations(std::string_view source) : tokens_(tokenize(source)) {
    bool in_head = false;
    for (std::size_t at = 1; at + 1 < tokens_.size(); ++at) {
      const std::string_view token = tokens_[at];
      if (tokens_[at - 1] == "#" && token == "define") macros_.insert(tokens_[at + 1]);
      in_head |= tokens_[at - 1] == "__global__";
      if (in_head && tokens_[at + 1] == "(" && !token.starts_with("__") && is_word(token)) {
        lists_.emplace(token, parenthesised_list(Tokens(tokens_).subspan(at + 1)));
      }
      in_head &= token != "{" && token != ";";
    }
  }

  /// Does nothing unless exactly one declaration fits.
  void describe(backend::KernelInfo& kernel, const std::string& identifier, bool with_types) const {
    const std::vector<Tokens>* only = nullptr;
    for (auto [list, end] = lists_.equal_range(identifier); list != end; ++list) {
      if (list->second.size() != kernel.parameters.size()) continue;
      const auto same = [](Tokens a, Tokens b) { return std::ranges::equal(a, b); };
      if (only != nullptr && !std::ranges::equal(*only, list->second, same)) return;
      only = &list->second;
    }
    for (std::size_t i = 0; only != nullptr && i < only->size(); ++i) {
      describe(kernel.parameters[i], (*only)[i], with_types);
    }
  }

 private:
  void describe(Parameter& parameter, Tokens declaration, bool with_type) const {
    declaration = {declaration.begin(), std::ranges::find(declaration, "=")};
    if (declaration.size() < 2 || std::ranges::count(declaration, "#") > 0) return;
    const std::string name = without_qualifiers(declaration.last(1));
    if (name.empty() || !is_word(name) || cpp_type(name).known()) return;
    parameter.name = name;
    const Tokens type = declaration.first(declaration.size() - 1);
    if (!with_type) return;
    // A macro may stand for any type, but a pointer to it is still a pointer.
    const bool plain =
        std::ranges::none_of(type, [&](auto token) { return macros_.contains(token); });
    const Parameter from_ptx = parameter;
    apply_cpp_type(parameter, without_qualifiers(type));
    if (!plain && parameter.kind == ParameterKind::buffer) parameter.type = {};
    if (!plain && parameter.kind == ParameterKind::value) parameter = from_ptx;
  }

  std::vector<std::string_view> tokens_;
  std::multimap<std::string_view, std::vector<Tokens>> lists_;
  std::set<std::string_view> macros_;
};

backend::KernelInfo describe_entry(backend::KernelInfo kernel, const Signature& signature,
                                   const Declarations& declarations) {
  kernel.name = signature.name;
  const std::vector<std::string_view> tokens = tokenize(signature.parameters);
  const std::vector<Tokens> types = parenthesised_list(tokens);
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    kernel.parameters[i].name.clear();
    if (types.size() == kernel.parameters.size())
      apply_cpp_type(kernel.parameters[i], without_qualifiers(types[i]));
  }
  declarations.describe(kernel, signature.identifier(), signature.parameters.empty());
  return kernel;
}

}  // namespace

std::vector<backend::KernelInfo> reflect_cuda(const std::vector<backend::KernelInfo>& entries,
                                              const std::map<std::string, std::string>& symbols,
                                              std::string_view source) {
  const Declarations declarations(source);
  std::multiset<std::string> names;
  for (const backend::KernelInfo& entry : entries) names.insert(Signature(entry.symbol).name);

  std::vector<backend::KernelInfo> kernels;
  for (const backend::KernelInfo& entry : entries) {
    const Signature signature(entry.symbol);
    backend::KernelInfo kernel = describe_entry(entry, signature, declarations);
    const std::size_t before = kernels.size();
    for (const auto& [expression, symbol] : symbols) {
      if (symbol == entry.symbol) kernels.emplace_back(kernel).name = expression;
    }
    if (kernels.size() > before) continue;
    if (names.count(signature.name) > 1) kernel.name += signature.parameters;
    kernels.push_back(std::move(kernel));
  }
  return kernels;
}

}  // namespace kiln::cuda
