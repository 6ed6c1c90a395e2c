#include "reflection.hpp"

#include <algorithm>
#include <kiln/backend/declaration.hpp>
#include <set>

#include "cpp_types.hpp"
#include "structs.hpp"

namespace kiln::cuda {
namespace {

using HandleName = std::pair<std::string_view, std::string_view>;

constexpr auto image_handles = std::to_array<HandleName>({
    {"cudaTextureObject_t", "cudaTextureObject_t"},
    {"CUtexObject", "cudaTextureObject_t"},
    {"cudaSurfaceObject_t", "cudaSurfaceObject_t"},
    {"CUsurfObject", "cudaSurfaceObject_t"},
});

/// Adds to what the PTX shows of a parameter. Leaves it opaque if the two disagree.
void apply_cpp_type(Parameter& parameter, const std::string& name, bool has_stdint = false) {
  const auto type_named = [&](const std::string& spelling) {
    const Type type = cpp_type(spelling);
    return !type.known() && has_stdint ? fixed_width_type(spelling) : type;
  };
  if (name.empty()) return;
  parameter.type_name = name;
  if (name.ends_with('*') || name.ends_with('&')) {
    if (parameter.type.size != 8) return;
    parameter.kind = ParameterKind::buffer;
    parameter.type = type_named(name.substr(0, name.size() - 1));
  } else if (const Type type = type_named(name); type.size == parameter.type.size) {
    parameter.kind = ParameterKind::value;
    parameter.type = type;
  }
}

/// The demangled name and parameter list; just the name for an `extern "C"` kernel.
struct Signature {
  std::string name;
  std::string parameters;

  explicit Signature(const std::string& symbol) : name(symbol) {
    const std::string text = demangled(symbol);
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
  explicit Declarations(std::string_view source)
      : tokens_(tokenize(source)), macros_(defined_macros(tokens_)), structs_(tokens_) {
    bool in_head = false;
    for (std::size_t at = 1; at + 1 < tokens_.size(); ++at) {
      const std::string_view token = tokens_[at];
      has_stdint_ |= tokens_[at - 1] == "<" && (token == "stdint" || token == "cstdint");
      in_head |= tokens_[at - 1] == "__global__";
      if (in_head && tokens_[at + 1] == "(" && !token.starts_with("__") && is_word(token)) {
        lists_.emplace(token, parenthesised_list(Tokens(tokens_).subspan(at + 1)));
      }
      in_head &= token != "{" && token != ";";
    }
  }

  [[nodiscard]] const PlainStructs& structs() const { return structs_; }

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
    // Symbols spell these as integers, and the core tells by the name what an image is to become.
    const std::string spelling = without_qualifiers(type);
    const auto* handle = std::ranges::find(image_handles, spelling, &HandleName::first);
    if (handle != image_handles.end()) parameter.type_name = handle->second;
    if (!with_type || handle != image_handles.end()) return;
    // A macro may stand for any type, but a pointer to it is still a pointer.
    const bool plain =
        std::ranges::none_of(type, [&](auto token) { return macros_.contains(token); });
    const Parameter from_ptx = parameter;
    apply_cpp_type(parameter, spelling, has_stdint_);
    if (!plain && parameter.kind == ParameterKind::buffer) parameter.type = {};
    if (!plain && parameter.kind == ParameterKind::value) parameter = from_ptx;
  }

  std::vector<std::string_view> tokens_;
  std::multimap<std::string_view, std::vector<Tokens>> lists_;
  std::set<std::string_view> macros_;
  PlainStructs structs_;
  bool has_stdint_ = false;  ///< Without it, `int32_t` may be any typedef.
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
  std::vector<std::vector<StructField>> fields(kernel.parameters.size());
  for (std::size_t i = 0; i < fields.size(); ++i) {
    fields[i] = declarations.structs().fields_of(kernel.parameters[i]);
  }
  kernel.declaration = backend::Declaration::encode_fields(fields);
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
