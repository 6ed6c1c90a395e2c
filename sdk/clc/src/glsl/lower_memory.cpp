#include "device.hpp"
#include "ir.hpp"
#include "memory.hpp"
#include "passes.hpp"

#include <bit>

namespace kiln::clc::glsl {

using namespace llvm;

namespace {

/// One GLSL access, which is part or all of a load or store.
struct Piece {
  unsigned offset;  ///< In bytes from the pointer.
  unsigned unit;    ///< Bytes in each lane.
  unsigned lanes = 1;

  [[nodiscard]] unsigned size() const { return unit * lanes; }
};

/// A GLSL l-value whose `$0` is `operand`.
struct Place {
  std::string code;
  Value* operand;
};

const char* atomic_function(AtomicRMWInst::BinOp operation) {
  switch (operation) {
    case AtomicRMWInst::Xchg:
      return "atomicExchange";
    case AtomicRMWInst::And:
      return "atomicAnd";
    case AtomicRMWInst::Or:
      return "atomicOr";
    case AtomicRMWInst::Xor:
      return "atomicXor";
    case AtomicRMWInst::Min:
    case AtomicRMWInst::UMin:
      return "atomicMin";
    case AtomicRMWInst::Max:
    case AtomicRMWInst::UMax:
      return "atomicMax";
    default:
      return "atomicAdd";
  }
}

/// Lowers one load, store or atomic.
class Access {
 public:
  Access(Instruction& access, Addresses& addresses, unsigned local_word)
      : access_(access),
        addresses_(addresses),
        builder_(&access),
        pointer_(accessed_pointer(access)),
        space_(Addresses::space(pointer_)) {
    if (space_ == private_space) word_ = 4;
    if (space_ == local_space) word_ = local_word;
  }

  void lower() {
    if (auto* load = dyn_cast<LoadInst>(&access_)) {
      lower_load(*load);
    } else if (auto* store = dyn_cast<StoreInst>(&access_)) {
      lower_store(*store);
    } else {
      lower_atomic();
    }
  }

 private:
  void lower_load(LoadInst& load) {
    fence_if_volatile_local();
    Bits bits(builder_);
    for (const Piece& piece : pieces()) bits.append(read(piece));
    replace(load, bits.read(load.getType()));
  }

  void lower_store(StoreInst& store) {
    Bits bits(builder_);
    bits.append(store.getValueOperand());
    for (const Piece& piece : pieces()) write(piece, bits);
    fence_if_volatile_local();
    store.eraseFromParent();
  }

  void lower_atomic() {
    Value* operand = access_.getOperand(1);
    Type* type = operand->getType();
    const Piece piece{0, type->getScalarSizeInBits() / 8};
    const auto* update = dyn_cast<AtomicRMWInst>(&access_);
    if (update == nullptr) {
      const Place at = place(piece, type_name(piece));
      replace_atomic(builder_, access_,
                     call_glsl(builder_, "atomicCompSwap(" + at.code + ", $1, $2)", type,
                               {at.operand, operand, access_.getOperand(2)}, Effect::writes));
      return;
    }
    const AtomicRMWInst::BinOp operation = update->getOperation();
    if (operation == AtomicRMWInst::Sub) operand = builder_.CreateNeg(operand);
    if (operation == AtomicRMWInst::Xchg) operand = builder_.CreateBitCast(operand, unit(piece));
    const std::string holder = glsl_type(operand->getType());
    const bool is_signed = operation == AtomicRMWInst::Min || operation == AtomicRMWInst::Max;
    const std::string view = is_signed ? holder.substr(1) : holder;
    const Place at = place(piece, view);
    Value* old = call_glsl(
        builder_,
        holder + "(" + atomic_function(operation) + "(" + at.code + ", " + view + "($1)))",
        operand->getType(), {at.operand, operand}, Effect::writes);
    replace_atomic(builder_, access_, builder_.CreateBitCast(old, type));
  }

  /// The fewest pieces that the alignment and the memory allow.
  std::vector<Piece> pieces() {
    Type* type = getLoadStoreType(&access_);
    const DataLayout& layout = access_.getDataLayout();
    const unsigned size = layout.getTypeStoreSize(type);
    const unsigned widest_unit = layout.getTypeStoreSize(type->getScalarType()) == 8 ? 8 : 4;
    const unsigned widest =
        std::min<unsigned>(getLoadStoreAlignment(&access_).value(), word_ != 0 ? word_ : 16);
    std::vector<Piece> result;
    for (unsigned offset = 0; offset < size; offset += result.back().size()) {
      const unsigned bytes = std::min(widest, std::bit_floor(size - offset));
      const unsigned lane = word_ != 0 ? bytes : std::min(bytes, widest_unit);
      result.push_back({offset, lane, bytes / lane});
    }
    return result;
  }

  Value* read(const Piece& piece) {
    const Effect effect = is_volatile() ? Effect::writes : Effect::reads;
    if (piece.size() < word_) {
      const auto [at, shift] = enclosing_word(piece);
      Value* word = call_glsl(builder_, at.code, shift->getType(), at.operand, effect);
      return builder_.CreateTrunc(builder_.CreateLShr(word, shift), unit(piece));
    }
    const Place at = place(piece, type_name(piece));
    return call_glsl(builder_, piece.unit < 4 ? "uint(" + at.code + ")" : at.code, type_of(piece),
                     at.operand, effect);
  }

  void write(const Piece& piece, Bits& bits) {
    if (piece.size() < word_) {
      write_part_of_word(piece, bits.read(unit(piece), 8 * piece.offset));
      return;
    }
    const Place at = place(piece, type_name(piece));
    SmallVector<Value*> operands{at.operand};
    std::string value;
    for (unsigned lane = 0; lane < piece.lanes; ++lane) {
      operands.push_back(bits.read(unit(piece), 8 * (piece.offset + lane * piece.unit)));
      value += (lane == 0 ? "$" : ", $") + std::to_string(lane + 1);
    }
    if (piece.lanes > 1 || piece.unit < 4) value = type_name(piece) + "(" + value + ")";
    run(at.code + " = " + value, operands);
  }

  void write_part_of_word(const Piece& piece, Value* value) {
    const auto [at, shift] = enclosing_word(piece);
    const auto in_place = [&, shift = shift](Value* field) {
      return builder_.CreateShl(builder_.CreateZExt(field, shift->getType()), shift);
    };
    Value* others = builder_.CreateNot(in_place(Constant::getAllOnesValue(value->getType())));
    // In local memory, another work-item may be writing the rest of the word.
    const bool shared = space_ == local_space;
    run(shared ? "atomicAnd(" + at.code + ", $1)" : at.code + " &= $1", {at.operand, others});
    run(shared ? "atomicOr(" + at.code + ", $1)" : at.code + " |= $1",
        {at.operand, in_place(value)});
  }

  /// The word that holds a smaller piece, and the piece's first bit in it.
  std::pair<Place, Value*> enclosing_word(const Piece& piece) {
    Value* byte = addresses_.index(builder_, pointer_, piece.offset, 1);
    Value* shift = builder_.CreateShl(builder_.CreateAnd(byte, word_ - 1), 3);
    return {{word_array() + "[$0]", legal(builder_.CreateAShr(byte, Log2_32(word_)))},
            builder_.CreateZExt(shift, builder_.getIntNTy(8 * word_))};
  }

  Place place(const Piece& piece, const std::string& type) {
    if (space_ != local_space && space_ != private_space) {
      return {buffer_reference(type, piece.size()) + "($0).v",
              legal(addresses_.integer(builder_, pointer_, piece.offset))};
    }
    return {(word_ != 0 ? word_array() : local_view(type, piece.size())) + "[$0]",
            legal(addresses_.index(builder_, pointer_, piece.offset, piece.size()))};
  }

  /// glslang rejects a constant address, and a constant index outside its array, although the
  /// access may never run.
  Value* legal(Value* position) {
    const auto* known = dyn_cast<ConstantInt>(position);
    if (known == nullptr || (space_ == local_space && !known->isNegative())) return position;
    const auto* array = dyn_cast<AllocaInst>(Addresses::root(pointer_));
    if (array != nullptr &&
        4 * known->getZExtValue() < *array->getAllocationSize(access_.getDataLayout())) {
      return position;
    }
    return builder_.CreateAdd(position, opaque_zero(builder_, position->getType()));
  }

  std::string buffer_reference(const std::string& type, unsigned size) {
    std::pair<std::string, std::string> kind{"Global_", ""};
    if (is_volatile()) {
      kind = {"Volatile_", "volatile "};
    } else if (space_ == constant_space || access_.hasMetadata(LLVMContext::MD_invariant_load)) {
      kind = {"Constant_", "restrict readonly "};
    } else if (access_.hasMetadata(coherent_mark)) {
      kind = {"Coherent_", "coherent "};
    }
    declare(*access_.getFunction(),
            "layout(buffer_reference, scalar, buffer_reference_align = " + std::to_string(size) +
                ") " + kind.second + "buffer " + kind.first + type + " { " + type + " v; };");
    return kind.first + type;
  }

  std::string local_view(const std::string& type, unsigned size) {
    declare(*access_.getFunction(), "layout(scalar) shared Local_" + type + " { " + type +
                                        " local_" + type + "[local_bytes / " +
                                        std::to_string(size) + "]; };");
    return "local_" + type;
  }

  std::string word_array() {
    if (space_ == local_space) {
      declare(*access_.getFunction(), "shared " + type_name({0, word_}) +
                                          " local_words[local_bytes / " + std::to_string(word_) +
                                          "];");
      return "local_words";
    }
    const auto* variable = dyn_cast<AllocaInst>(Addresses::root(pointer_));
    if (variable == nullptr) return private_pool;
    return cast<MDString>(variable->getMetadata(array_name_mark)->getOperand(0))->getString().str();
  }

  // GLSL has no volatile shared variables, but no access moves or merges across a fence.
  void fence_if_volatile_local() {
    if (space_ == local_space && is_volatile()) run("groupMemoryBarrier()", {});
  }

  [[nodiscard]] bool is_volatile() const {
    return isa<LoadInst, StoreInst>(access_) && (access_.isVolatile() || access_.isAtomic());
  }

  void run(const std::string& statement, ArrayRef<Value*> operands) {
    call_glsl(builder_, statement, builder_.getVoidTy(), operands, Effect::writes);
  }

  Type* unit(const Piece& piece) { return builder_.getIntNTy(8 * piece.unit); }

  Type* type_of(const Piece& piece) {
    return piece.lanes == 1 ? unit(piece) : FixedVectorType::get(unit(piece), piece.lanes);
  }

  std::string type_name(const Piece& piece) {
    if (piece.unit >= 4) return glsl_type(type_of(piece));
    return piece.unit == 1 ? "uint8_t" : "uint16_t";
  }

  Instruction& access_;
  Addresses& addresses_;
  Builder builder_;
  Value* pointer_;
  unsigned space_;
  unsigned word_ = 0;  ///< Bytes in the only type that the memory has; zero if it has all types.
};

void erase_pointers(Function& kernel, Addresses& addresses) {
  std::vector<Instruction*> finished;
  for (Instruction* instruction : all(kernel)) {
    Builder builder(instruction);
    const auto number = [&](unsigned operand) {
      return addresses.integer(builder, instruction->getOperand(operand));
    };
    const auto* comparison = dyn_cast<ICmpInst>(instruction);
    if (isa<PtrToIntInst>(instruction)) {
      instruction->replaceAllUsesWith(builder.CreateZExtOrTrunc(number(0), instruction->getType()));
    } else if (comparison != nullptr && comparison->getOperand(0)->getType()->isPointerTy()) {
      Value* left = number(0);
      instruction->replaceAllUsesWith(
          builder.CreateICmp(comparison->getPredicate(), left, number(1)));
    } else if (!instruction->getType()->isPointerTy()) {
      continue;
    }
    finished.push_back(instruction);
  }
  erase(finished);
}

}  // namespace

void lower_memory(Program& program) {
  const Device device(program.request);
  for (const backend::KernelInfo& info : program.binary.kernels) {
    Function& kernel = program.function(info);
    const unsigned local_word = device.explicit_layout ? 0 : local_word_size(kernel);
    Addresses addresses(kernel);
    for (Instruction* instruction : all(kernel)) {
      if (accessed_pointer(*instruction) == nullptr) continue;
      Access(*instruction, addresses, local_word).lower();
    }
    erase_pointers(kernel, addresses);
  }
}

}  // namespace kiln::clc::glsl
