#pragma once

#include <clang/AST/Type.h>
#include <kiln/parameter.hpp>
#include <vector>

// How the host sees a canonical type, or the elements of an array.
namespace kiln::clc {

Type layout_of(clang::QualType type, const clang::ASTContext& context);

/// Empty unless it is a struct, and for one with thousands of members.
std::vector<StructField> fields_of(clang::QualType type, const clang::ASTContext& context);

}  // namespace kiln::clc
