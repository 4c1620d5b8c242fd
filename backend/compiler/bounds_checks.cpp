#include "backend/compiler/bounds_checks.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "backend/abi.h"
#include "backend/compiler/checked_module.hpp"
#include "backend/compiler/inliner.hpp"
#include "backend/compiler/pointer_origins.hpp"
#include "backend/compiler/primitives.hpp"

namespace cruller::compiler {

using namespace llvm;
using Knowledge = PointerOrigins::Knowledge;
using Position = PointerOrigins::Position;

namespace {

struct Access {
  Instruction* instruction;
  Value* pointer;
  Value* bytes;
  unsigned kind;
};

SmallVector<Access> accessesOf(Function& function) {
  SmallVector<Access> accesses;
  for (Instruction& instruction : instructions(function)) {
    const auto add = [&](Value* pointer, Type* type, unsigned kind) {
      const uint64_t bytes = function.getDataLayout().getTypeStoreSize(type);
      accesses.push_back({&instruction, pointer, ConstantInt::get(Type::getInt64Ty(type->getContext()), bytes), kind});
    };
    if (isa<LoadInst, StoreInst>(instruction)) {
      add(getLoadStorePointerOperand(&instruction), getLoadStoreType(&instruction),
          isa<LoadInst>(instruction) ? abi::kFaultRead : abi::kFaultWrite);
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
      add(instruction.getOperand(0), instruction.getOperand(1)->getType(), abi::kFaultAtomic);
    } else if (auto* bulk = dyn_cast<MemIntrinsic>(&instruction)) {
      accesses.push_back({bulk, bulk->getRawDest(), bulk->getLength(), abi::kFaultWrite});
      if (auto* copy = dyn_cast<MemTransferInst>(bulk))
        accesses.push_back({copy, copy->getRawSource(), copy->getLength(), abi::kFaultRead});
    }
  }
  return accesses;
}

/// It stays a call, which keeps the kernel small, and must not hold up the optimisation of the code around it.
void defineReport(Function& report, BuiltinLinker& builtins) {
  builtins.define(report);
  inlineCalls(report, [](const Function& callee) { return !callee.isDeclaration(); });
  for (AtomicRMWInst* count : collect<AtomicRMWInst>(report))
    count->setSyncScopeID(report.getContext().getOrInsertSyncScopeID("device"));
  report.setOnlyAccessesInaccessibleMemory();
  for (const auto attribute : {Attribute::NoInline, Attribute::NoUnwind, Attribute::WillReturn, Attribute::NoSync})
    report.addFnAttr(attribute);
}

}  // namespace

class BoundsChecks::Inserter {
 public:
  Inserter(const BoundsChecks& checks, Function& entry, Value& block)
      : checks_(checks), entry_(entry), block_(block), builder_(entry.getContext()), origins_(entry.getDataLayout()) {}

  void run() {
    const SmallVector<Access> accesses = accessesOf(entry_);
    addRoots();
    // All the tracking comes first, since a guard replaces the value that its access loads.
    for (const Access& access : accesses) planGuard(access);
    for (const Guard& guard : guards_) apply(guard);
  }

 private:
  struct Guard {
    Instruction* access;
    unsigned kind;
    WeakTrackingVH isValid;
    /// A cheaper test, which is false only if the access is valid. Null if there is none.
    WeakTrackingVH mayBeInvalid;
    SmallVector<WeakTrackingVH> report;
  };

  /// An access is valid if the value is below the limit.
  struct Bound {
    Value* value;
    Value* limit;
  };

  void planGuard(Access access) {
    uint64_t object = 0;
    const Knowledge knowledge = origins_.classify(*access.pointer, object);
    if (knowledge == Knowledge::Unchecked || (knowledge == Knowledge::Unknown && mayReadStoredConstant(access))) return;
    builder_.SetInsertPoint(access.instruction);
    access.bytes = builder_.CreateZExt(access.bytes, builder_.getInt64Ty());
    Position position{};
    Value* isValid = nullptr;
    Value* mayBeInvalid = nullptr;
    if (knowledge == Knowledge::Unknown) {
      position = {builder_.getInt64(object), builder_.getInt64(0),
                  builder_.CreatePtrToInt(access.pointer, builder_.getInt64Ty())};
      isValid = isInsideAnything(access, position.offset);
    } else {
      position = origins_.positionOf(*access.pointer);
      const auto [value, limit] = boundOf(access, position);
      isValid = builder_.CreateICmpULT(value, limit);
      if (!isa<Constant>(isValid) && !isa<MemIntrinsic>(access.instruction)) {
        mayBeInvalid =
            callPure(builder_, primitive::kMayReach.str() + std::to_string(value->getType()->getIntegerBitWidth()),
                     builder_.getInt1Ty(), {value, limit});
      }
    }
    if (isa<MemIntrinsic>(access.instruction))
      isValid = builder_.CreateOr(isValid, builder_.CreateIsNull(access.bytes));
    guards_.push_back(
        {access.instruction, access.kind, isValid, mayBeInvalid, reportArguments(access, object, position)});
  }

  Value* field(size_t offset) {
    return loadInvariant(builder_, builder_.getInt64Ty(), &block_, checks_.kernel_.checkOffset + offset);
  }

  Value* callBuiltin(StringRef name, Type* result, ArrayRef<Value*> arguments) {
    const SmallVector<Type*> parameters(map_range(arguments, std::mem_fn(&Value::getType)));
    return builder_.CreateCall(
        entry_.getParent()->getOrInsertFunction(name, FunctionType::get(result, parameters, false)), arguments);
  }

  void addRoots() {
    size_t range = 0;
    for (const auto [index, argument] : enumerate(checks_.kernel_.arguments)) {
      if (!hasRange(argument)) continue;
      const size_t offset = sizeof(abi::CheckHeader) + (range * sizeof(abi::MemoryRange));
      auto* pointer = cast_or_null<Instruction>(checks_.arguments_[range++]);
      if (pointer == nullptr) continue;
      if (argument.kind == ArgumentInfo::Kind::Image) {
        origins_.addUncheckedRoot(*pointer);
        continue;
      }
      builder_.SetInsertPoint(pointer->getNextNode());
      // Only a shared pointer can be to the middle of its object, and narrow offsets rule those out.
      Value* start = builder_.getInt64(0);
      if (argument.kind != ArgumentInfo::Kind::Local && !checks_.facts_.narrowOffsets) {
        start = builder_.CreateSub(builder_.CreatePtrToInt(pointer, builder_.getInt64Ty()),
                                   field(offset + offsetof(abi::MemoryRange, start)));
      }
      Value* bytes = field(offset + offsetof(abi::MemoryRange, bytes));
      if (checks_.facts_.narrowOffsets) bytes = builder_.CreateAnd(bytes, INT32_MAX);
      origins_.addRoot(*pointer, {builder_.getInt64(abi::kFirstArgumentObject + index), bytes, start});
    }
    for (const Variable& variable : checks_.variables_) {
      if (variable.address == nullptr) continue;
      origins_.addRoot(*variable.address,
                       {builder_.getInt64(variable.object), builder_.getInt64(variable.bytes), builder_.getInt64(0)});
    }
  }

  /// A program-scope variable may hold the address of a constant in other machine code than this.
  [[nodiscard]] bool mayReadStoredConstant(const Access& access) const {
    return access.kind == abi::kFaultRead && checks_.mayStoreConstants_;
  }

  /// How many offsets leave room for `bytes` in the object.
  Value* offsetsThatFit(Value* objectBytes, Value* bytes) {
    Value* end = builder_.CreateAdd(objectBytes, builder_.getInt64(1));
    return builder_.CreateSelect(builder_.CreateICmpULT(bytes, end), builder_.CreateSub(end, bytes),
                                 builder_.getInt64(0));
  }

  Bound boundOf(const Access& access, const Position& position) {
    const std::optional<PointerOrigins::Element> element = origins_.asElement(*access.pointer);
    if (!element) return {position.offset, offsetsThatFit(position.objectBytes, access.bytes)};
    // Comparing an index needs no arithmetic for each work-item, and often only 32 bits.
    Value* offsets =
        offsetsThatFit(position.objectBytes, builder_.CreateAdd(access.bytes, builder_.getInt64(element->constant)));
    Value* count = builder_.CreateUDiv(builder_.CreateAdd(offsets, builder_.getInt64(element->scale - 1)),
                                       builder_.getInt64(element->scale));
    Value* index = element->index;
    if (isa<SExtInst, ZExtInst>(index) && checks_.facts_.narrowOffsets) {
      Value* narrow = cast<CastInst>(index)->getOperand(0);
      if (narrow->getType()->isIntegerTy(32)) return {narrow, builder_.CreateTrunc(count, narrow->getType())};
    }
    return {builder_.CreateSExtOrTrunc(index, builder_.getInt64Ty()), count};
  }

  /// All that can be asked of a pointer whose origin is not known.
  Value* isInsideAnything(const Access& access, Value* address) {
    const auto isWithin = [&](Value* start, Value* bytes) {
      return builder_.CreateICmpULT(builder_.CreateSub(address, builder_.CreatePtrToInt(start, address->getType())),
                                    offsetsThatFit(bytes, access.bytes));
    };
    const unsigned addressSpace = access.pointer->getType()->getPointerAddressSpace();
    if (addressSpace == space::kLocal) {
      return isWithin(callPure(builder_, primitive::kLocalMemory, access.pointer->getType()),
                      field(offsetof(abi::CheckHeader, localBytes)));
    }
    Value* isInside = callBuiltin("__cruller_is_in_a_range", builder_.getInt1Ty(),
                                  {builder_.getInt32(checks_.kernel_.checkOffset), address, access.bytes});
    for (const Variable& variable : checks_.variables_) {
      if (isa_and_nonnull<GlobalVariable>(variable.address))
        isInside = builder_.CreateOr(isInside, isWithin(variable.address, builder_.getInt64(variable.bytes)));
    }
    if (addressSpace != space::kGeneric) return isInside;
    for (const char* test : {"__cruller_is_private", "__cruller_is_local"})
      isInside = builder_.CreateOr(isInside, callPure(builder_, test, builder_.getInt1Ty(), access.pointer));
    return isInside;
  }

  /// The parts of an abi::Fault up to the work-item, after the slot.
  SmallVector<WeakTrackingVH> reportArguments(const Access& access, uint64_t object, const Position& position) {
    const DILocation* location = access.instruction->getDebugLoc();
    const uint64_t place =
        location != nullptr ? (uint64_t{hashOfFileName(location->getFilename())} << 32) | location->getLine() : 0;
    const uint32_t columnAndKind = (location != nullptr ? location->getColumn() << 16 : 0) | access.kind;
    const unsigned slot = slots_.try_emplace({place, object, columnAndKind}, slots_.size()).first->second;
    return {builder_.getInt32(slot % abi::kFaultSlots),
            builder_.getInt64(place),
            builder_.CreateOr(builder_.CreateShl(position.object, 32), columnAndKind),
            access.bytes,
            position.offset,
            position.objectBytes};
  }

  /// Leaves the access to be done only if the condition holds. Otherwise its result is what `instead` emits.
  void onlyIf(Instruction& access, Value* condition, MDNode* weights, function_ref<Value*()> instead) {
    Instruction* performed = nullptr;
    Instruction* skipped = nullptr;
    SplitBlockAndInsertIfThenElse(condition, access.getIterator(), &performed, &skipped, weights);
    builder_.SetInsertPoint(skipped);
    Value* other = instead();
    if (!access.use_empty()) {
      builder_.SetInsertPoint(&access);
      PHINode* result = builder_.CreatePHI(access.getType(), 2);
      access.replaceAllUsesWith(result);
      result->addIncoming(&access, performed->getParent());
      result->addIncoming(other, skipped->getParent());
    }
    access.moveBefore(performed->getIterator());
  }

  void apply(const Guard& guard) {
    if (isa<ConstantInt>(guard.isValid) && cast<ConstantInt>(guard.isValid)->isOne()) return;
    Instruction& access = *guard.access;
    MDBuilder weights(entry_.getContext());
    if (guard.mayBeInvalid != nullptr) {
      onlyIf(access, guard.mayBeInvalid, weights.createUnlikelyBranchWeights(),
             [&] { return builder_.Insert(access.clone()); });
    }
    onlyIf(access, guard.isValid, weights.createLikelyBranchWeights(), [&] {
      report(guard);
      return skip(access, guard.kind);
    });
  }

  void report(const Guard& guard) {
    SmallVector<Value*> arguments{field(offsetof(abi::CheckHeader, faultLog))};
    append_range(arguments, guard.report);
    for (const char* id : {"__cruller_global_id_x", "__cruller_global_id_y", "__cruller_global_id_z"})
      arguments.push_back(callPure(builder_, id, builder_.getInt64Ty()));
    callBuiltin(kReport, builder_.getVoidTy(), arguments);
  }

  /// What is read is zero. An exchange seems to succeed, since a loop may be waiting for that.
  Value* skip(Instruction& access, unsigned kind) {
    if (auto* copy = dyn_cast<MemTransferInst>(&access); copy != nullptr && kind == abi::kFaultRead)
      builder_.CreateMemSet(copy->getRawDest(), builder_.getInt8(0), copy->getLength(), copy->getDestAlign());
    if (access.getType()->isVoidTy()) return nullptr;
    Value* zero = Constant::getNullValue(access.getType());
    if (!isa<AtomicCmpXchgInst>(access)) return zero;
    return builder_.CreateInsertValue(builder_.CreateInsertValue(zero, access.getOperand(1), 0), builder_.getTrue(), 1);
  }

  const BoundsChecks& checks_;
  Function& entry_;
  Value& block_;
  IRBuilder<> builder_;
  PointerOrigins origins_;
  std::vector<Guard> guards_;
  std::map<std::tuple<uint64_t, uint64_t, unsigned>, unsigned> slots_;
};

BoundsChecks::BoundsChecks(const llvm::Module& program, const KernelInfo& kernel, const Specialization& facts)
    : kernel_(kernel), facts_(facts) {
  const auto hasVariableIn = [&](unsigned addressSpace) {
    return any_of(program.globals(),
                  [&](const GlobalVariable& each) { return each.getAddressSpace() == addressSpace; });
  };
  mayStoreConstants_ = hasVariableIn(neutral_space::kConstant) && hasVariableIn(neutral_space::kGlobal);
}

void BoundsChecks::addVariable(GlobalVariable& variable, size_t index) {
  variables_.push_back({&variable, abi::kFirstArgumentObject + kernel_.arguments.size() + index,
                        variable.getDataLayout().getTypeAllocSize(variable.getValueType()), variable.isConstant()});
  variable.setConstant(false);
}

void BoundsChecks::moveVariable(const GlobalVariable& variable, Value& address) {
  for (Variable& known : variables_) {
    if (known.address == &variable) known.address = &address;
  }
}

void BoundsChecks::insert(Function& entry, Value& block, BuiltinLinker& builtins) {
  removeUnreachableBlocks(entry);
  Inserter(*this, entry, block).run();
  for (const Variable& variable : variables_) {
    if (auto* data = dyn_cast_or_null<GlobalVariable>(variable.address)) data->setConstant(variable.isConstant);
  }
  if (Function* report = entry.getParent()->getFunction(kReport)) defineReport(*report, builtins);
}

}  // namespace cruller::compiler
