#include "targets/vulkan/ir.hpp"
#include "targets/vulkan/legalise/passes.hpp"

#include <llvm/IR/IntrinsicInst.h>

// A GPU takes 32 bits out of a pair of words in one instruction, so it rotates a 64-bit integer in
// two. A Vulkan driver finds those only if each word of the result is spelt as such a piece.
namespace kiln::clc::vulkan {

using namespace llvm;

namespace {

/// 32 bits each, lowest first.
using Words = SmallVector<Value*, 4>;

Words words_of(Builder& builder, Value* value) {
  Type* word = value->getType()->getWithNewBitWidth(32);
  if (value->getType() == word) return {value};
  return {builder.CreateTrunc(value, word),
          builder.CreateTrunc(builder.CreateLShr(value, 32), word)};
}

Value* join(Builder& builder, ArrayRef<Value*> words) {
  if (words.size() == 1) return words[0];
  Type* pair = words[0]->getType()->getWithNewBitWidth(64);
  Value* low = builder.CreateZExt(words[0], pair);
  return builder.CreateOr(low, builder.CreateShl(builder.CreateZExt(words[1], pair), 32));
}

Value* shift_words(Builder& builder, const IntrinsicInst& call) {
  Words words = words_of(builder, call.getArgOperand(1));
  words.append(words_of(builder, call.getArgOperand(0)));
  Type* word = words[0]->getType();
  // To the left by n is to the right by the width less n, which is one more than ~n.
  const bool leftwards = call.getIntrinsicID() == Intrinsic::fshl;
  Value* count = builder.CreateTrunc(call.getArgOperand(2), word);
  if (leftwards) count = builder.CreateNot(count);
  if (words.size() == 4) {
    Value* skips_a_word = builder.CreateIsNotNull(builder.CreateAnd(count, 32));
    for (unsigned i = 0; i < 3; ++i) {
      words[i] = builder.CreateSelect(skips_a_word, words[i + 1], words[i]);
    }
    words.pop_back();
  }
  count = builder.CreateAnd(count, 31);
  if (leftwards) count = builder.CreateAdd(count, ConstantInt::get(word, 1));
  count = builder.CreateZExt(count, word->getWithNewBitWidth(64));
  Words result;
  for (unsigned i = 0; i + 1 < words.size(); ++i) {
    Value* pair = join(builder, {words[i], words[i + 1]});
    result.push_back(builder.CreateTrunc(builder.CreateLShr(pair, count), word));
  }
  return join(builder, result);
}

}  // namespace

void rotate_in_words(Program& program) {
  for (IntrinsicInst* call : all<IntrinsicInst>(program.module)) {
    const Intrinsic::ID id = call->getIntrinsicID();
    if (id != Intrinsic::fshl && id != Intrinsic::fshr) continue;
    const unsigned bits = call->getType()->getScalarSizeInBits();
    if (bits != 64 && (bits != 32 || isa<Constant>(call->getArgOperand(2)))) continue;
    Builder builder(call);
    replace(*call, shift_words(builder, *call));
  }
}

}  // namespace kiln::clc::vulkan
