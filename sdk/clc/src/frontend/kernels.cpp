#include "frontend/kernels.hpp"

#include "frontend/declaration.hpp"
#include "frontend/layout.hpp"
#include "frontend/refusals.hpp"
#include "frontend/statements.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/Diagnostic.h>
#include <llvm/Support/xxhash.h>
#include <kiln/backend/units.hpp>

namespace kiln::clc {
namespace {

/// `type` is canonical.
std::string name_of(clang::QualType type, const clang::ASTContext& context) {
  if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
    if (!record->getName().empty()) return record->getName().str();
    if (const auto* alias = record->getTypedefNameForAnonDecl()) return alias->getName().str();
    return record->getKindName().str();
  }
  if (const auto* array = context.getAsArrayType(type)) {
    return name_of(array->getElementType(), context);
  }
  const Type layout = layout_of(type, context);
  if (layout.scalar != Scalar::none) return layout.name();
  return type.getUnqualifiedType().getAsString(context.getPrintingPolicy());
}

Parameter describe(const clang::ParmVarDecl& declaration) {
  const clang::ASTContext& context = declaration.getASTContext();
  const clang::QualType type = declaration.getType().getCanonicalType();
  const std::string name = declaration.getName().str();
  if (type->isSamplerT()) return {name, "sampler_t", ParameterKind::sampler, {}};
  if (type->isImageType()) {
    // Clang spells it `__read_only image2d_t`.
    return {name, type.getUnqualifiedType().getAsString().substr(2), ParameterKind::image, {}};
  }
  if (!type->isPointerType()) {
    return {name, name_of(type, context), ParameterKind::value, layout_of(type, context)};
  }
  const clang::QualType element = type->getPointeeType();
  const bool local = element.getAddressSpace() == clang::LangAS::opencl_local;
  return {name, name_of(element, context) + "*",
          local ? ParameterKind::local : ParameterKind::buffer, layout_of(element, context)};
}

backend::KernelInfo describe(const clang::FunctionDecl& function) {
  backend::KernelInfo kernel{.name = function.getName().str(), .symbol = function.getName().str()};
  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    kernel.parameters.push_back(describe(*parameter));
  }
  if (const auto* size = function.getAttr<clang::ReqdWorkGroupSizeAttr>()) {
    kernel.required_group_size = {size->getXDim(), size->getYDim(), size->getZDim()};
  }
  return kernel;
}

bool is_writable_global(const clang::VarDecl& variable) {
  const clang::QualType type = variable.getType();
  return type.getAddressSpace() == clang::LangAS::opencl_global &&
         !variable.getASTContext().getBaseElementType(type).isConstQualified() &&
         !type->isOpenCLSpecificType();
}

/// Whether the host can reach it by name. Clang folds the values of constant ones into the code.
bool is_program_variable(const clang::VarDecl& variable) {
  return is_writable_global(variable) && !variable.hasAttr<clang::AsmLabelAttr>();
}

backend::VariableInfo describe_variable(const clang::VarDecl& variable) {
  const clang::ASTContext& context = variable.getASTContext();
  const clang::QualType type = variable.getType().getCanonicalType();
  return {.name = variable.getName().str(),
          .symbol = variable.getName().str(),
          .type = layout_of(type, context),
          .bytes = static_cast<std::uint64_t>(context.getTypeSizeInChars(type).getQuantity())};
}

/// Constant memory may be global memory in the IR, and private memory is generic memory there, so
/// overloads on either pair would get one mangled name.
void separate_overload(clang::FunctionDecl& function) {
  const auto shares_a_space = [&](const clang::ParmVarDecl* parameter) {
    for (clang::QualType type = parameter->getType(); type->isPointerType();) {
      type = type->getPointeeType();
      if (type.getAddressSpace() == clang::LangAS::opencl_constant ||
          (type.getAddressSpace() == clang::LangAS::opencl_private &&
           function.getLangOpts().OpenCLGenericAddressSpace)) {
        return true;
      }
    }
    return false;
  };
  if (!function.hasAttr<clang::OverloadableAttr>() || function.hasAttr<clang::AsmLabelAttr>() ||
      llvm::none_of(function.parameters(), shares_a_space)) {
    return;
  }
  // From its type alone, so that every unit gives it the same name.
  const std::string type = function.getType().getCanonicalType().getAsString();
  const std::string symbol =
      function.getName().str() + "." + std::to_string(llvm::xxh3_64bits(type));
  function.addAttr(clang::AsmLabelAttr::CreateImplicit(function.getASTContext(), symbol, false));
}

/// Each unit that includes a header defines the `inline` functions in it.
void allow_copies(clang::FunctionDecl& function) {
  if (function.isInlined() && function.isThisDeclarationADefinition() &&
      function.isExternallyVisible() && !function.hasAttr<clang::OpenCLKernelAttr>()) {
    function.addAttr(clang::WeakAttr::CreateImplicit(function.getASTContext()));
  }
}

/// Clang only warns when it gives an atomic on a 64-bit number the overload for 32 bits.
void check_atomic_width(const clang::CallExpr& call, const clang::FunctionDecl& builtin) {
  if (!builtin.getName().starts_with("atom") || call.getNumArgs() == 0) return;
  const clang::ASTContext& context = builtin.getASTContext();
  const clang::QualType taken = call.getArg(0)->getType()->getPointeeType();
  const clang::QualType given = call.getArg(0)->IgnoreImpCasts()->getType()->getPointeeType();
  if (taken.isNull() || given.isNull() || !given->isRealType() ||
      context.getTypeSize(given) <= context.getTypeSize(taken)) {
    return;
  }
  refuse(context, call.getExprLoc(),
         "'" + builtin.getName().str() + "' on '" + name_of(given, context) +
             "' here; 64-bit atomics are the atom_ functions on long and ulong, and need a device "
             "or a bundle's target that has cl_khr_int64_base_atomics");
}

/// Checks each call that a kernel can reach.
class CallChecker {
 public:
  explicit CallChecker(const Target& target) : target_(target) {}

  void check(const clang::FunctionDecl& function) {
    if (!in_progress_.try_emplace(&function, true).second) return;
    for_each_statement(function.getBody(), [&](const clang::Stmt& statement) {
      check_statement(statement, target_);
      if (const auto* use = llvm::dyn_cast<clang::DeclRefExpr>(&statement)) {
        const auto* variable = llvm::dyn_cast<clang::VarDecl>(use->getDecl());
        keeps_state_ |= variable != nullptr && is_writable_global(*variable);
      }
      if (const auto* call = llvm::dyn_cast<clang::CallExpr>(&statement)) check(*call);
    });
    in_progress_[&function] = false;
  }

  /// Whether any of the functions uses a variable that outlives a launch.
  [[nodiscard]] bool keeps_state() const { return keeps_state_; }

 private:
  void check(const clang::CallExpr& call) {
    const clang::FunctionDecl* callee = call.getDirectCallee();
    if (callee == nullptr) return;
    // A driver may have other overloads.
    if (target_.generates_code() && callee->isImplicit()) check_atomic_width(call, *callee);
    if (!callee->hasBody(callee)) return;
    if (in_progress_.lookup(callee)) {
      refuse(
          callee->getASTContext(), call.getExprLoc(),
          "recursion, which OpenCL C forbids; turn '" + callee->getName().str() + "' into a loop");
    }
    check(*callee);
  }

  const Target& target_;
  bool keeps_state_ = false;
  llvm::DenseMap<const clang::FunctionDecl*, bool> in_progress_;
};

class KernelFinder : public clang::ASTConsumer {
 public:
  KernelFinder(backend::Binary& binary, const Request& request, const Target& target)
      : binary_(binary), request_(request), target_(target), calls_(target) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) {
      if (auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration)) {
        separate_overload(*function);
        if (request_.has_option(backend::units_option)) allow_copies(*function);
      }
      auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration);
      if (variable != nullptr && is_program_variable(*variable)) {
        variable->addAttr(clang::UsedAttr::CreateImplicit(variable->getASTContext()));
      }
    }
    return true;
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (context.getDiagnostics().hasErrorOccurred()) return;
    for (const clang::Decl* declaration : context.getTranslationUnitDecl()->decls()) {
      if (llvm::isa<clang::FileScopeAsmDecl>(declaration)) {
        refuse(context, declaration->getLocation(), "assembly outside a function");
      }
      const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (function != nullptr && function->hasAttr<clang::OpenCLKernelAttr>() &&
          function->isThisDeclarationADefinition()) {
        add(*function, context);
      }
      if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(declaration)) add(*variable);
    }
    // A variable with no name tells the core that two builds must not share the program.
    if (binary_.variables.empty() && calls_.keeps_state()) binary_.variables.emplace_back();
  }

 private:
  void add(const clang::VarDecl& variable) {
    const bool defines =
        &variable == variable.getDefinition() || &variable == variable.getActingDefinition();
    if (!defines || !is_program_variable(variable)) return;
    backend::VariableInfo info = describe_variable(variable);
    if (info.bytes != 0) binary_.variables.push_back(std::move(info));
  }

  void add(const clang::FunctionDecl& function, const clang::ASTContext& context) {
    if (function.hasAttr<clang::OverloadableAttr>() || function.hasAttr<clang::AsmLabelAttr>()) {
      refuse(context, function.getLocation(), "kernels that are overloaded or renamed");
    }
    for (const clang::ParmVarDecl* parameter : function.parameters()) {
      check_parameter(*parameter, target_);
    }
    calls_.check(function);
    binary_.kernels.push_back(describe(function));
    backend::Declaration declaration = declaration_of(function);
    declaration.only_for_fields = !request_.has_option(backend::declaration_option);
    const auto has_fields = [](const auto& parameter) { return !parameter.fields.empty(); };
    if (!declaration.only_for_fields ||
        (request_.fields && llvm::any_of(declaration.parameters, has_fields))) {
      binary_.kernels.back().declaration = declaration.encode();
    }
  }

  backend::Binary& binary_;
  const Request& request_;
  const Target& target_;
  CallChecker calls_;
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> make_kernel_finder(backend::Binary& binary,
                                                       const Request& request,
                                                       const Target& target) {
  return std::make_unique<KernelFinder>(binary, request, target);
}

}  // namespace kiln::clc
