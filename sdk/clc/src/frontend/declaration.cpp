#include "frontend/declaration.hpp"

#include "frontend/layout.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <llvm/Support/FormatVariadic.h>
#include <kiln/parameter.hpp>

namespace kiln::clc {
namespace {

/// As written, but with no qualifiers, and `uint` for `unsigned int`.
std::string spelling_of(clang::QualType type, const clang::ASTContext& context) {
  if (const auto* array = llvm::dyn_cast<clang::ArrayType>(type.getTypePtr())) {
    return spelling_of(array->getElementType(), context);
  }
  if (type->isImageType()) type = type.getCanonicalType();
  const std::string text = type.getLocalUnqualifiedType().getAsString(context.getPrintingPolicy());
  if (type->isImageType()) return text.substr(text.rfind(' ') + 1);
  if (text.starts_with("unsigned ")) return "u" + text.substr(text.find(' ') + 1);
  return text.starts_with("signed ") ? text.substr(text.find(' ') + 1) : text;
}

backend::Declaration::Parameter declared_parameter(const clang::ParmVarDecl& parameter) {
  const clang::ASTContext& context = parameter.getASTContext();
  const clang::QualType type = parameter.getType();
  if (!type->isPointerType()) return {spelling_of(type, context), 0, fields_of(type, context)};
  const clang::QualType element = type->getPointeeType();
  const bool is_constant = element.getAddressSpace() == clang::LangAS::opencl_constant;
  const auto bit = [](Qualifier which, bool set) { return std::uint64_t{set} << int(which); };
  return {spelling_of(element, context) + "*",
          bit(Qualifier::constant_memory, is_constant) |
              bit(Qualifier::const_data, is_constant || element.isConstQualified()) |
              bit(Qualifier::volatile_data, element.isVolatileQualified()) |
              bit(Qualifier::restrict_pointer, type.isRestrictQualified()),
          fields_of(element, context)};
}

std::string spelling_of(const clang::Attr& attribute, const clang::ASTContext& context) {
  const auto sizes = [](const auto& size) -> std::string {
    return llvm::formatv("{0}({1},{2},{3})", size.getSpelling(), size.getXDim(), size.getYDim(),
                         size.getZDim());
  };
  if (const auto* size = llvm::dyn_cast<clang::ReqdWorkGroupSizeAttr>(&attribute)) {
    return sizes(*size);
  }
  if (const auto* size = llvm::dyn_cast<clang::WorkGroupSizeHintAttr>(&attribute)) {
    return sizes(*size);
  }
  if (const auto* hint = llvm::dyn_cast<clang::VecTypeHintAttr>(&attribute)) {
    return "vec_type_hint(" + spelling_of(hint->getTypeHint(), context) + ")";
  }
  return {};
}

}  // namespace

backend::Declaration declaration_of(const clang::FunctionDecl& kernel) {
  backend::Declaration declaration;
  for (const clang::ParmVarDecl* parameter : kernel.parameters()) {
    declaration.parameters.push_back(declared_parameter(*parameter));
  }
  for (const clang::Attr* attribute : kernel.attrs()) {
    const std::string text = spelling_of(*attribute, kernel.getASTContext());
    if (!text.empty()) declaration.attributes += (declaration.attributes.empty() ? "" : " ") + text;
  }
  return declaration;
}

}  // namespace kiln::clc
