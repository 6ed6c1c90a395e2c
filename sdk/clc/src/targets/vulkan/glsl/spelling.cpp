#include "targets/vulkan/glsl/spelling.hpp"

#include "targets/vulkan/glsl/images.hpp"

namespace kiln::clc::vulkan {

using namespace llvm;

namespace {

std::string lvalue(const Place& place) {
  return name_of(place) + (place.storage < Place::Storage::local_view ? "($0).v" : "[$0]");
}

std::string spell_load(const Place& place) {
  return place.unit < 4 ? "uint(" + lvalue(place) + ")" : lvalue(place);
}

std::string spell_store(const Place& place) {
  std::string value = "$1";
  for (unsigned lane = 2; lane <= place.lanes; ++lane) value += ", $" + std::to_string(lane);
  if (place.lanes > 1 || place.unit < 4) value = element_of(place) + "(" + value + ")";
  return lvalue(place) + " = " + value;
}

/// In local memory, another work-item may be writing the rest of the word.
std::string spell_update(const Place& place, const char* assignment, const std::string& atomic) {
  return place.storage == Place::Storage::private_array ? lvalue(place) + assignment + "$1"
                                                        : atomic + "(" + lvalue(place) + ", $1)";
}

std::string spell_atomic(const Instruction& call, const char* function) {
  const Place place = *place_of(call);
  return std::string(glsl_type(call.getType())) + "(" + function + "(" + lvalue(place) + ", " +
         element_of(place) + "($1)))";
}

bool stores_to_images(const Function& kernel) {
  return any_of(instructions(kernel),
                [](const Instruction& step) { return operation_of(step) == Op::image_store; });
}

}  // namespace

const char* glsl_type(const Type* type) {
  if (type->isVoidTy()) return "void";
  if (type->isHalfTy()) return "uint";
  if (type->isFloatTy()) return "float";
  if (type->isDoubleTy()) return "double";
  if (type->isIntegerTy()) {
    const unsigned bits = type->getIntegerBitWidth();
    if (bits == 1) return "bool";
    if (bits <= 32) return "uint";
    return bits <= 64 ? "uint64_t" : nullptr;
  }
  if (const auto* vector = dyn_cast<FixedVectorType>(type)) {
    const unsigned lanes = vector->getNumElements();
    if (type->isIntOrIntVectorTy(32) && lanes == 2) return "uvec2";
    if (type->isIntOrIntVectorTy(32) && lanes == 4) return "uvec4";
    if (type->isIntOrIntVectorTy(64) && lanes == 2) return "u64vec2";
  }
  return nullptr;
}

std::string element_of(const Place& place) {
  const bool is_wide = place.unit == 8;
  if (place.number == Place::Number::real) return is_wide ? "double" : "float";
  if (place.lanes > 1) return (is_wide ? "u64vec" : "uvec") + std::to_string(place.lanes);
  const std::string integer = place.number == Place::Number::signed_integer ? "int" : "uint";
  return place.unit == 4 ? integer : integer + std::to_string(8 * place.unit) + "_t";
}

std::string name_of(const Place& place) {
  switch (place.storage) {
    case Place::Storage::global:
      return "Global_" + element_of(place);
    case Place::Storage::coherent_global:
      return "Coherent_" + element_of(place);
    case Place::Storage::volatile_global:
      return "Volatile_" + element_of(place);
    case Place::Storage::read_only_global:
      return "Constant_" + element_of(place);
    case Place::Storage::local_view:
      return "local_" + element_of(place);
    case Place::Storage::local_words:
      return "local_words";
    case Place::Storage::private_array:
      return place.array == private_pool ? "private_words"
                                         : "private" + std::to_string(place.array - 1);
  }
  llvm_unreachable("every storage is handled");
}

std::string pushed_member(std::uint64_t offset) { return "at" + std::to_string(offset); }

std::string spell(Op op, const Instruction& call) {
  const bool is_wide = call.getType()->getScalarSizeInBits() == 64;
  switch (op) {
    case Op::abs:
      return "abs($0)";
    case Op::floor:
      return "floor($0)";
    case Op::ceil:
      return "ceil($0)";
    case Op::trunc:
      return "trunc($0)";
    case Op::round_even:
      return "roundEven($0)";
    case Op::round_away:
      return is_wide ? "trunc(plus_half_double($0))" : "trunc(plus_half_float($0))";
    case Op::sqrt:
      return "sqrt($0)";
    case Op::fma:
      return "fma($0, $1, $2)";
    case Op::min:
      return is_wide ? "min_double($0, $1)" : "min_float($0, $1)";
    case Op::max:
      return is_wide ? "max_double($0, $1)" : "max_float($0, $1)";
    case Op::leading_zeros:
      return is_wide ? "leading_zeros($0)" : "uint(31 - findMSB($0))";
    case Op::trailing_zeros:
      return is_wide ? "trailing_zeros($0)" : "min(uint(findLSB($0)), 32u)";
    case Op::count_ones:
      return is_wide ? "count_ones($0)" : "uint(bitCount($0))";
    case Op::reverse_bits:
      return is_wide ? "from_halves(bitfieldReverse(halves_of($0)).yx)" : "bitfieldReverse($0)";
    case Op::join_words:
      return "from_halves(uvec2($0, $1))";

    case Op::divide:
      return "divide($0, $1)";
    case Op::exact_divide:
      return "divide_in_double($0, $1)";
    case Op::exact_sqrt:
      return "float(sqrt(double($0)))";
    case Op::native_divide:
      return "($0 / $1)";
    case Op::native_rsqrt:
      return "inversesqrt($0)";
    case Op::native_sin:
      return "sin($0)";
    case Op::native_cos:
      return "cos($0)";
    case Op::native_exp2:
      return "exp2($0)";
    case Op::native_log2:
      return "log2($0)";
    case Op::pack_half:
      return "packHalf2x16(vec2($0, 0.0))";
    case Op::unpack_half:
      return "unpackHalf2x16($0).x";

    case Op::fma_in_double:
      return "fma_in_double($0, $1, $2)";
    case Op::fma_in_integers:
      return "fma_in_integers($0, $1, $2)";
    case Op::compensated_fma:
      return "compensated_fma($0, $1, $2)";
    case Op::exact_fma:
      return "exact_fma($0, $1, $2)";
    case Op::double_divide:
      return "double_quotient($0, $1)";
    case Op::double_sqrt:
      return "double_root($0)";

    case Op::pair_add:
      return "pair_add($0, $1)";
    case Op::pair_subtract:
      return "pair_subtract($0, $1)";
    case Op::pair_multiply:
      return "pair_multiply($0, $1)";
    case Op::pair_fma:
      return "pair_fma($0, $1, $2)";
    case Op::pair_min:
      return "bits_of_pair(min_pair(as_pair($0), as_pair($1)))";
    case Op::pair_max:
      return "bits_of_pair(max_pair(as_pair($0), as_pair($1)))";
    case Op::pair_negate:
      return "bits_of_pair(-as_pair($0))";
    case Op::signed_dot:
      return "dot_signed($0, $1, 0)";
    case Op::unsigned_dot:
      return "dot_unsigned($0, $1, 0)";
    case Op::mixed_dot:
      return "dot_mixed($0, $1, 0)";

    case Op::local_id:
      return has_mark(*call.getFunction(), Mark::one_row) ? "local_id_in_row()[$0]"
                                                          : "gl_LocalInvocationID[$0]";
    case Op::local_size:
      return has_mark(*call.getFunction(), Mark::one_row) ? "group_size[$0]"
                                                          : "gl_WorkGroupSize[$0]";
    case Op::group_id:
      return "gl_WorkGroupID[$0]";
    case Op::first_id:
      return "launch.first_id[$0]";
    case Op::first_group:
      return "launch.first_group[$0]";
    case Op::groups:
      return "launch.groups[$0]";
    case Op::dimensions:
      return "launch.dimensions";
    case Op::constants_address:
      return "launch.constants";
    case Op::arguments_address:
      return "launch.arguments";
    case Op::pushed_argument:
      return "launch." + pushed_member(cast<ConstantInt>(call.getOperand(0))->getZExtValue());

    case Op::barrier:
      return "barrier()";
    case Op::global_barrier:
      return stores_to_images(*call.getFunction()) ? "groupMemoryBarrier(), barrier()"
                                                   : "buffer_barrier()";
    case Op::fence:
      return "local_fence()";
    case Op::global_fence:
      return "memoryBarrier()";
    case Op::sub_group_id:
      return "gl_SubgroupID";
    case Op::sub_group_lane:
      return "gl_SubgroupInvocationID";
    case Op::sub_group_barrier:
      return "subgroupBarrier()";
    case Op::sub_group_shuffle:
      return "subgroupShuffle($0, $1)";
    case Op::sub_group_shuffle_xor:
      return "subgroupShuffleXor($0, $1)";
    case Op::sub_group_ballot:
      return "subgroupBallot($0 != 0u)";

    case Op::image_fetch:
    case Op::image_filter:
    case Op::image_load:
    case Op::image_store:
      return spell_image_access(op, *image_of(call));

    case Op::load:
      return spell_load(*place_of(call));
    case Op::store:
      return spell_store(*place_of(call));
    case Op::and_word:
      return spell_update(*place_of(call), " &= ", "atomicAnd");
    case Op::or_word:
      return spell_update(*place_of(call), " |= ", "atomicOr");
    case Op::atomic_add:
      return spell_atomic(call, "atomicAdd");
    case Op::atomic_and:
      return spell_atomic(call, "atomicAnd");
    case Op::atomic_or:
      return spell_atomic(call, "atomicOr");
    case Op::atomic_xor:
      return spell_atomic(call, "atomicXor");
    case Op::atomic_min:
      return spell_atomic(call, "atomicMin");
    case Op::atomic_max:
      return spell_atomic(call, "atomicMax");
    case Op::atomic_exchange:
      return spell_atomic(call, "atomicExchange");
    case Op::atomic_compare_exchange:
      return "atomicCompSwap(" + lvalue(*place_of(call)) + ", $1, $2)";

    case Op::opaque_zero:
      return std::string(glsl_type(call.getType())) +
             (cast<CallInst>(call).arg_empty() ? opaque_zero : "(launch.dimensions >> (9u + $0))");
    case Op::emulated_round_even:
      return "round_even_double($0)";
    case Op::emulated_round_away:
      return "trunc_double(plus_half_double($0))";
    case Op::emulated_floor:
      return "floor_double($0)";
    case Op::emulated_ceil:
      return "(-floor_double(-$0))";
    case Op::emulated_trunc:
      return "trunc_double($0)";
  }
  llvm_unreachable("every operation is handled");
}

}  // namespace kiln::clc::vulkan
