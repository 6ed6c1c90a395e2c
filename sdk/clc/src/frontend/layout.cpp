#include "frontend/layout.hpp"

#include <clang/AST/ASTContext.h>

namespace kiln::clc {
namespace {

/// Structs that each hold two of the next have a number of members that doubles with every level.
constexpr std::size_t most_fields = 4096;

Scalar scalar_of(clang::QualType type, const clang::ASTContext& context) {
  if (!type->isRealType() || type->isIncompleteType()) return Scalar::none;
  const std::uint64_t size = context.getTypeSizeInChars(type).getQuantity();
  const auto kind_matches = [&](const ScalarInfo& row) {
    if (type->isRealFloatingType()) return is_floating(row.scalar);
    return row.suffix.starts_with(type->isSignedIntegerOrEnumerationType() ? 'i' : 'u');
  };
  for (const ScalarInfo& row : scalars) {
    if (row.size == size && kind_matches(row)) return row.scalar;
  }
  return Scalar::none;
}

void add_fields(std::vector<StructField>& fields, clang::QualType type, std::uint32_t depth,
                const clang::ASTContext& context) {
  const clang::RecordDecl* record = context.getBaseElementType(type)->getAsRecordDecl();
  if (record == nullptr || record->isUnion()) return;
  for (const clang::FieldDecl* field : record->fields()) {
    if (fields.size() > most_fields) return;
    const clang::QualType held = field->getType().getCanonicalType();
    const auto* array = context.getAsConstantArrayType(held);
    if (held->isIncompleteArrayType()) continue;
    fields.push_back({field->getName().str(), layout_of(held, context),
                      context.getFieldOffset(field) / 8,
                      array != nullptr ? context.getConstantArrayElementCount(array) : 1, depth});
    add_fields(fields, held, depth + 1, context);
  }
}

}  // namespace

Type layout_of(clang::QualType type, const clang::ASTContext& context) {
  if (type->isIncompleteType() || type->isOpenCLSpecificType()) return {};
  if (const auto* array = context.getAsArrayType(type)) {
    return layout_of(array->getElementType(), context);
  }
  if (const auto* atomic = type->getAs<clang::AtomicType>()) {
    return layout_of(atomic->getValueType(), context);
  }
  if (const auto* vector = type->getAs<clang::VectorType>()) {
    return Type::of(scalar_of(vector->getElementType(), context), vector->getNumElements());
  }
  // An enumeration's signedness is the compiler's choice, and hosts hold them in `int`.
  if (type->isEnumeralType() && context.getTypeSize(type) == 32) return Type::of(Scalar::i32);
  const Scalar scalar = scalar_of(type, context);
  if (scalar != Scalar::none) return Type::of(scalar);
  return Type::structure(context.getTypeSizeInChars(type).getQuantity());
}

std::vector<StructField> fields_of(clang::QualType type, const clang::ASTContext& context) {
  std::vector<StructField> fields;
  add_fields(fields, type, 0, context);
  if (fields.size() > most_fields) fields.clear();
  return fields;
}

}  // namespace kiln::clc
