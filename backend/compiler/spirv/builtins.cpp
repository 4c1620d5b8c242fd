#include <llvm/Support/JSON.h>

#include "backend/compiler/embedded.hpp"
#include "backend/compiler/ir_tools.hpp"
#include "backend/compiler/spirv/operations.hpp"
#include "support/text.hpp"

namespace cruller::compiler::spirv {

using namespace llvm;
using Operand = Scope::Operand;

namespace {

// OpenCL C's values for memory_order, memory_scope and cl_mem_fence_flags.
enum : uint8_t { kRelaxed = 0, kAcquire = 2, kRelease = 3, kAcquireRelease = 4, kSequential = 5 };
enum : uint8_t { kWorkItem = 0, kWorkGroup = 1, kDevice = 2, kAllDevices = 3, kSubGroup = 4 };
enum : uint8_t { kLocalFence = 1, kGlobalFence = 2 };

std::string extendedName(uint32_t number) {
  static const std::map<int64_t, std::string> names = [] {
    std::map<int64_t, std::string> all;
    const json::Value grammar = orThrow(json::parse(embedded::openClInstructionGrammar()));
    for (const json::Value& entry : *grammar.getAsObject()->getArray("instructions")) {
      all[entry.getAsObject()->getInteger("opcode").value_or(-1)] =
          entry.getAsObject()->getString("opname").value_or("");
    }
    return all;
  }();
  return names.at(number);
}

class Translator {
 public:
  Translator(Scope& scope, const Instruction& instruction) : scope_(scope), each_(instruction) {}

  std::optional<Value*> translate() {
    if (each_.opcode == spv::OpExtInst) return extended();
    for (const auto kind :
         {&Translator::atomics, &Translator::groups, &Translator::nonUniformGroups, &Translator::images}) {
      if (const std::optional<Value*> result = (this->*kind)()) return result;
    }
    return others();
  }

 private:
  Value* at(size_t index) { return scope_.value(each_[index]); }
  Operand operand(size_t index, bool isSigned = true) { return scope_.operand(each_[index], isSigned); }
  Type* resultType() { return each_.type != 0 ? scope_.type(each_.type) : scope_.getVoidTy(); }
  Operand asUint(size_t index) {
    return Scope::operand(scope_.CreateZExtOrTrunc(at(index), scope_.getInt32Ty()), false);
  }
  Operand asSize(Value* value) { return Scope::operand(scope_.CreateZExt(value, scope_.getInt64Ty()), false); }

  /// OpenCL C has int wherever SPIR-V has bool.
  Value* call(const std::string& name, SmallVector<Operand> operands) {
    const auto widened = [&](Type* type) { return type->isIntOrIntVectorTy(1) ? type->getWithNewBitWidth(32) : type; };
    for (Operand& each : operands) {
      Type* type = each.value->getType();
      if (widened(type) != type) each = Scope::operand(scope_.CreateZExt(each.value, widened(type)));
    }
    Value* result = scope_.call(name, widened(resultType()), operands);
    return result->getType() != resultType() ? scope_.CreateIsNotNull(result) : result;
  }

  Value* callAndResize(const std::string& name, Type* type, ArrayRef<Operand> operands) {
    return scope_.CreateZExtOrTrunc(scope_.call(name, type, operands), resultType());
  }

  Value* extended() {
    // Other sets that can pass validation hold only debugging information.
    if (scope_.definition(each_[0]).text(0) != kInstructionSet) return nullptr;
    const std::string given = extendedName(each_[1]);
    StringRef name = given;
    if (name == "prefetch") return nullptr;
    if (name == "printf") return print();
    if (name.starts_with("vload") || name.starts_with("vstore")) return vectorAccess(name);
    const bool isSigned = !name.consume_front("u_") && name != "nan";
    name.consume_front("s_");
    if (name.consume_back("_common") || name == "fclamp") name = name.drop_front();
    SmallVector<Operand> operands;
    for (size_t index = 2; index < each_.words.size(); ++index) {
      const bool isLast = index + 1 == each_.words.size();
      operands.push_back(operand(index, isSigned && !(isLast && (name.starts_with("shuffle") || name == "upsample"))));
    }
    return scope_.call(name.str(), resultType(), operands);
  }

  Value* print() {
    SmallVector<Value*> arguments = scope_.values(each_.from(2));
    Type* formatType = scope_.getPtrTy(neutral_space::kConstant);
    if (arguments.empty() || !arguments[0]->getType()->isPointerTy()) Scope::unsupported(each_);
    arguments[0] = scope_.CreateAddrSpaceCast(arguments[0], formatType);
    return scope_.CreateCall(
        scope_.module.getOrInsertFunction("printf", FunctionType::get(scope_.getInt32Ty(), formatType, true)),
        arguments);
  }

  Value* vectorAccess(StringRef name) {
    const bool stores = name.starts_with("vstore");
    const char* rounding = name.consume_back("_r") ? roundingSuffix(each_[5]) : "";
    const auto* vector = dyn_cast<FixedVectorType>(stores ? at(2)->getType() : resultType());
    name.consume_back("n");
    SmallVector<Operand> operands{asSize(at(stores ? 3 : 2)), operand(stores ? 4 : 3)};
    if (stores) operands.insert(operands.begin(), operand(2));
    return scope_.call(format("{}{}{}", name.str(), vector ? std::to_string(vector->getNumElements()) : "", rounding),
                       resultType(), operands);
  }

  /// Semantics and scopes that are not constants get the strongest meaning.
  uint64_t numberOr(size_t index, uint64_t strongest) {
    return isa<ConstantInt>(at(index)) ? scope_.number(each_[index]) : strongest;
  }

  Operand order(size_t index) {
    const uint64_t bits = numberOr(index, spv::MemorySemanticsSequentiallyConsistentMask);
    const unsigned value = (bits & spv::MemorySemanticsSequentiallyConsistentMask) != 0 ? kSequential
                           : (bits & spv::MemorySemanticsAcquireReleaseMask) != 0       ? kAcquireRelease
                           : (bits & spv::MemorySemanticsAcquireMask) != 0              ? kAcquire
                           : (bits & spv::MemorySemanticsReleaseMask) != 0              ? kRelease
                                                                                        : kRelaxed;
    return {scope_.getInt32(value), "memory_order"};
  }

  Operand reach(size_t index) {
    static constexpr std::array<unsigned, 5> kScopes{kAllDevices, kDevice, kWorkGroup, kSubGroup, kWorkItem};
    return {scope_.getInt32(kScopes[numberOr(index, spv::ScopeCrossDevice) % kScopes.size()]), "memory_scope"};
  }

  Operand fenceFlags(size_t index) {
    const uint64_t bits = numberOr(index, UINT32_MAX);
    const bool isGlobal =
        (bits & (spv::MemorySemanticsCrossWorkgroupMemoryMask | spv::MemorySemanticsImageMemoryMask)) != 0;
    return Scope::operand(scope_.getInt32(kLocalFence | (isGlobal ? kGlobalFence : 0)), false);
  }

  Operand atomicObject(bool isSigned) {
    Operand object = operand(0, isSigned);
    object.spelling.insert(object.spelling.find(' '), " _Atomic");
    return object;
  }

  Value* update(const char* name, Value* amount, bool isSigned = true) {
    return scope_.call(format("atomic_{}_explicit", name), resultType(),
                       {atomicObject(isSigned), Scope::operand(amount, isSigned), order(2), reach(1)});
  }

  Value* compareExchange() {
    BasicBlock& entry = scope_.GetInsertBlock()->getParent()->getEntryBlock();
    Value* expected = IRBuilder<>(&entry, entry.begin()).CreateAlloca(resultType());
    scope_.CreateStore(at(5), expected);
    scope_.call("atomic_compare_exchange_strong_explicit", scope_.getInt1Ty(),
                {atomicObject(true),
                 {expected, Scope::spell(resultType(), true) + "*"},
                 operand(4),
                 order(2),
                 order(3),
                 reach(1)});
    return scope_.CreateLoad(resultType(), expected);
  }

  std::optional<Value*> atomics() {
    switch (each_.opcode) {
      case spv::OpAtomicLoad:
        return scope_.call("atomic_load_explicit", resultType(), {atomicObject(true), order(2), reach(1)});
      case spv::OpAtomicStore: return update("store", at(3));
      case spv::OpAtomicExchange: return update("exchange", at(3));
      case spv::OpAtomicCompareExchange:
      case spv::OpAtomicCompareExchangeWeak: return compareExchange();
      case spv::OpAtomicIIncrement: return update("fetch_add", ConstantInt::get(resultType(), 1));
      case spv::OpAtomicIDecrement: return update("fetch_sub", ConstantInt::get(resultType(), 1));
      case spv::OpAtomicIAdd:
      case spv::OpAtomicFAddEXT: return update("fetch_add", at(3));
      case spv::OpAtomicISub: return update("fetch_sub", at(3));
      case spv::OpAtomicSMin:
      case spv::OpAtomicFMinEXT: return update("fetch_min", at(3));
      case spv::OpAtomicSMax:
      case spv::OpAtomicFMaxEXT: return update("fetch_max", at(3));
      case spv::OpAtomicUMin: return update("fetch_min", at(3), false);
      case spv::OpAtomicUMax: return update("fetch_max", at(3), false);
      case spv::OpAtomicAnd: return update("fetch_and", at(3));
      case spv::OpAtomicOr: return update("fetch_or", at(3));
      case spv::OpAtomicXor: return update("fetch_xor", at(3));
      case spv::OpAtomicFlagTestAndSet:
        return scope_.call("atomic_flag_test_and_set_explicit", resultType(), {atomicObject(true), order(2), reach(1)});
      case spv::OpAtomicFlagClear:
        return scope_.call("atomic_flag_clear_explicit", resultType(), {atomicObject(true), order(2), reach(1)});
      case spv::OpMemoryBarrier: return call("atomic_work_item_fence", {fenceFlags(1), order(1), reach(0)});
      default: return std::nullopt;
    }
  }

  bool isSubGroup() { return scope_.number(each_[0]) == spv::ScopeSubgroup; }
  std::string groupName(std::string_view name) { return format("{}_group_{}", isSubGroup() ? "sub" : "work", name); }

  Value* collective(const char* name, bool isSigned = true) {
    static constexpr std::array kKinds{"reduce", "scan_inclusive", "scan_exclusive"};
    if (each_[1] >= kKinds.size()) Scope::unsupported(each_);
    return call(groupName(format("{}_{}", kKinds[each_[1]], name)), {operand(2, isSigned)});
  }

  Value* broadcast() {
    if (isSubGroup()) return call("sub_group_broadcast", {operand(1), asUint(2)});
    SmallVector<Operand> operands{operand(1)};
    const auto* vector = dyn_cast<FixedVectorType>(at(2)->getType());
    for (unsigned axis = 0; axis < (vector ? vector->getNumElements() : 1); ++axis) {
      operands.push_back(asSize(vector ? scope_.CreateExtractElement(at(2), axis) : at(2)));
    }
    return call("work_group_broadcast", operands);
  }

  std::optional<Value*> groups() {
    switch (each_.opcode) {
      case spv::OpControlBarrier: return call(groupName("barrier"), {fenceFlags(2), reach(1)});
      case spv::OpGroupAll: return call(groupName("all"), {operand(1)});
      case spv::OpGroupAny: return call(groupName("any"), {operand(1)});
      case spv::OpGroupBroadcast: return broadcast();
      case spv::OpGroupIAdd:
      case spv::OpGroupFAdd: return collective("add");
      case spv::OpGroupFMin:
      case spv::OpGroupSMin: return collective("min");
      case spv::OpGroupUMin: return collective("min", false);
      case spv::OpGroupFMax:
      case spv::OpGroupSMax: return collective("max");
      case spv::OpGroupUMax: return collective("max", false);
      case spv::OpGroupAsyncCopy:
        return call("async_work_group_strided_copy",
                    {operand(1), operand(2), asSize(at(3)), asSize(at(4)), operand(5)});
      case spv::OpGroupWaitEvents:
        return call("barrier", {Scope::operand(scope_.getInt32(kLocalFence | kGlobalFence), false)});
      default: return std::nullopt;
    }
  }

  std::optional<Value*> nonUniformGroups() {
    const auto withLane = [&](const char* name) { return call(format("sub_group_{}", name), {operand(1), asUint(2)}); };
    const auto ofBallot = [&](const char* name, size_t index) {
      return callAndResize(format("sub_group_ballot_{}", name), scope_.getInt32Ty(), {operand(index, false)});
    };
    switch (each_.opcode) {
      case spv::OpGroupNonUniformElect: return call("sub_group_elect", {});
      case spv::OpGroupNonUniformAll: return call("sub_group_non_uniform_all", {operand(1)});
      case spv::OpGroupNonUniformAny: return call("sub_group_non_uniform_any", {operand(1)});
      case spv::OpGroupNonUniformAllEqual: return call("sub_group_non_uniform_all_equal", {operand(1)});
      case spv::OpGroupNonUniformBroadcastFirst: return call("sub_group_broadcast_first", {operand(1)});
      case spv::OpGroupNonUniformBroadcast:
      case spv::OpGroupNonUniformShuffle: return withLane("shuffle");
      case spv::OpGroupNonUniformShuffleXor: return withLane("shuffle_xor");
      case spv::OpGroupNonUniformShuffleUp: return withLane("shuffle_up");
      case spv::OpGroupNonUniformShuffleDown: return withLane("shuffle_down");
      case spv::OpGroupNonUniformRotateKHR: {
        const Operand delta = Scope::operand(asUint(2).value);
        return each_.words.size() > 3 ? call("sub_group_clustered_rotate", {operand(1), delta, asUint(3)})
                                      : call("sub_group_rotate", {operand(1), delta});
      }
      case spv::OpGroupNonUniformBallot: return call("sub_group_ballot", {operand(1)});
      case spv::OpGroupNonUniformInverseBallot: return call("sub_group_inverse_ballot", {operand(1, false)});
      case spv::OpGroupNonUniformBallotBitExtract:
        return call("sub_group_ballot_bit_extract", {operand(1, false), asUint(2)});
      case spv::OpGroupNonUniformBallotBitCount:
        return ofBallot(each_[1] == spv::GroupOperationReduce          ? "bit_count"
                        : each_[1] == spv::GroupOperationInclusiveScan ? "inclusive_scan"
                                                                       : "exclusive_scan",
                        2);
      case spv::OpGroupNonUniformBallotFindLSB: return ofBallot("find_lsb", 1);
      case spv::OpGroupNonUniformBallotFindMSB: return ofBallot("find_msb", 1);
      default: return std::nullopt;
    }
  }

  /// Three coordinates travel as four. The library goes by an image's format, so it needs no sign for integers.
  Operand coordinates() {
    const auto* vector = dyn_cast<FixedVectorType>(at(1)->getType());
    return Scope::operand(
        vector != nullptr && vector->getNumElements() == 3 ? scope_.CreateShuffleVector(at(1), {0, 1, 2, 2}) : at(1));
  }
  static const char* colourSuffix(Type* colour) {
    return colour->isIntOrIntVectorTy() ? "i" : colour->getScalarType()->isHalfTy() ? "h" : "f";
  }

  Value* read(SmallVector<Operand> operands) {
    operands.push_back(coordinates());
    const std::string name = format("read_image{}", colourSuffix(resultType()));
    if (!StringRef(operands[0].spelling).contains("depth") || !resultType()->isVectorTy())
      return scope_.call(name, resultType(), operands);
    return scope_.CreateVectorSplat(cast<VectorType>(resultType())->getElementCount(),
                                    scope_.call(name, resultType()->getScalarType(), operands));
  }

  Value* imageSize() {
    const Operand image = operand(0);
    const auto query = [&](const char* name, unsigned bits) {
      return scope_.CreateZExtOrTrunc(scope_.call(format("get_image_{}", name), scope_.getIntNTy(bits), {image}),
                                      resultType()->getScalarType());
    };
    const auto* vector = dyn_cast<FixedVectorType>(resultType());
    if (vector == nullptr) return query("width", 32);
    Value* size = PoisonValue::get(resultType());
    for (unsigned axis = 0; axis < vector->getNumElements(); ++axis) {
      const bool isLayers = axis + 1 == vector->getNumElements() && StringRef(image.spelling).contains("array");
      size = scope_.CreateInsertElement(size,
                                        isLayers ? query("array_size", 64)
                                                 : query(axis == 0   ? "width"
                                                         : axis == 1 ? "height"
                                                                     : "depth",
                                                         32),
                                        axis);
    }
    return size;
  }

  std::optional<Value*> images() {
    // SPIR-V numbers orders and types from zero, in the same sequence as OpenCL.
    const auto rebased = [&](const char* name, unsigned first) {
      return scope_.CreateSub(callAndResize(name, scope_.getInt32Ty(), {operand(0)}),
                              ConstantInt::get(resultType(), first));
    };
    switch (each_.opcode) {
      case spv::OpImageRead: return read({operand(0)});
      case spv::OpImageSampleExplicitLod:
        return read(
            {Scope::operand(scope_.CreateExtractValue(at(0), 0)), Scope::operand(scope_.CreateExtractValue(at(0), 1))});
      case spv::OpImageWrite:
        return call(format("write_image{}", colourSuffix(at(2)->getType())), {operand(0), coordinates(), operand(2)});
      case spv::OpImageQuerySize:
      case spv::OpImageQuerySizeLod: return imageSize();
      case spv::OpImageQueryOrder: return rebased("get_image_channel_order", 0x10B0);
      case spv::OpImageQueryFormat: return rebased("get_image_channel_data_type", 0x10D0);
      default: return std::nullopt;
    }
  }

  Value* integerDot(bool firstIsSigned, bool secondIsSigned, bool accumulates) {
    const auto bytes = [&](size_t index, bool isSigned) {
      return Scope::operand(scope_.CreateBitCast(at(index), FixedVectorType::get(scope_.getInt8Ty(), 4)), isSigned);
    };
    if (at(0)->getType()->getPrimitiveSizeInBits() != 32 || at(1)->getType() != at(0)->getType())
      Scope::unsupported(each_);
    Value* product = scope_.CreateIntCast(
        scope_.call("dot", scope_.getInt32Ty(), {bytes(0, firstIsSigned), bytes(1, secondIsSigned)}), resultType(),
        firstIsSigned);
    return accumulates
               ? scope_.CreateBinaryIntrinsic(firstIsSigned ? Intrinsic::sadd_sat : Intrinsic::uadd_sat, product, at(2))
               : product;
  }

  std::optional<Value*> others() {
    switch (each_.opcode) {
      case spv::OpBitFieldInsert: return call("bitfield_insert", {operand(0), operand(1), asUint(2), asUint(3)});
      case spv::OpBitFieldSExtract: return call("bitfield_extract_signed", {operand(0), asUint(1), asUint(2)});
      case spv::OpBitFieldUExtract: return call("bitfield_extract_unsigned", {operand(0), asUint(1), asUint(2)});
      case spv::OpSDot: return integerDot(true, true, false);
      case spv::OpUDot: return integerDot(false, false, false);
      case spv::OpSUDot: return integerDot(true, false, false);
      case spv::OpSDotAccSat: return integerDot(true, true, true);
      case spv::OpUDotAccSat: return integerDot(false, false, true);
      case spv::OpSUDotAccSat: return integerDot(true, false, true);
      case spv::OpGenericCastToPtrExplicit: {
        const char* name = each_[1] == spv::StorageClassWorkgroup  ? "__to_local"
                           : each_[1] == spv::StorageClassFunction ? "__to_private"
                                                                   : "__to_global";
        return scope_.CreateCall(scope_.module.getOrInsertFunction(name, resultType(), at(0)->getType()), at(0));
      }
      case spv::OpGenericPtrMemSemantics:
        // The two fence flags become the Workgroup and CrossWorkgroup bits.
        return scope_.CreateShl(callAndResize("get_fence", scope_.getInt32Ty(), {Operand{at(0), "void*"}}),
                                spv::MemorySemanticsWorkgroupMemoryShift);
      default: return std::nullopt;
    }
  }

  Scope& scope_;
  const Instruction& each_;
};

struct BuiltInVariable {
  spv::BuiltIn which;
  const char* function;
  enum : uint8_t { kPerAxis, kSize, kUint, kMask } form;
};

constexpr std::array<BuiltInVariable, 22> kVariables{{
    {spv::BuiltInGlobalInvocationId, "get_global_id", BuiltInVariable::kPerAxis},
    {spv::BuiltInLocalInvocationId, "get_local_id", BuiltInVariable::kPerAxis},
    {spv::BuiltInWorkgroupId, "get_group_id", BuiltInVariable::kPerAxis},
    {spv::BuiltInGlobalSize, "get_global_size", BuiltInVariable::kPerAxis},
    {spv::BuiltInGlobalOffset, "get_global_offset", BuiltInVariable::kPerAxis},
    {spv::BuiltInNumWorkgroups, "get_num_groups", BuiltInVariable::kPerAxis},
    {spv::BuiltInWorkgroupSize, "get_local_size", BuiltInVariable::kPerAxis},
    {spv::BuiltInEnqueuedWorkgroupSize, "get_enqueued_local_size", BuiltInVariable::kPerAxis},
    {spv::BuiltInGlobalLinearId, "get_global_linear_id", BuiltInVariable::kSize},
    {spv::BuiltInLocalInvocationIndex, "get_local_linear_id", BuiltInVariable::kSize},
    {spv::BuiltInWorkDim, "get_work_dim", BuiltInVariable::kUint},
    {spv::BuiltInSubgroupSize, "get_sub_group_size", BuiltInVariable::kUint},
    {spv::BuiltInSubgroupMaxSize, "get_max_sub_group_size", BuiltInVariable::kUint},
    {spv::BuiltInNumSubgroups, "get_num_sub_groups", BuiltInVariable::kUint},
    {spv::BuiltInNumEnqueuedSubgroups, "get_enqueued_num_sub_groups", BuiltInVariable::kUint},
    {spv::BuiltInSubgroupId, "get_sub_group_id", BuiltInVariable::kUint},
    {spv::BuiltInSubgroupLocalInvocationId, "get_sub_group_local_id", BuiltInVariable::kUint},
    {spv::BuiltInSubgroupEqMask, "get_sub_group_eq_mask", BuiltInVariable::kMask},
    {spv::BuiltInSubgroupGeMask, "get_sub_group_ge_mask", BuiltInVariable::kMask},
    {spv::BuiltInSubgroupGtMask, "get_sub_group_gt_mask", BuiltInVariable::kMask},
    {spv::BuiltInSubgroupLeMask, "get_sub_group_le_mask", BuiltInVariable::kMask},
    {spv::BuiltInSubgroupLtMask, "get_sub_group_lt_mask", BuiltInVariable::kMask},
}};

}  // namespace

std::optional<Value*> translateBuiltin(Scope& scope, const Instruction& instruction) {
  return Translator(scope, instruction).translate();
}

Value* readBuiltInVariable(Scope& scope, const Instruction& variable) {
  const uint32_t which = scope.decoration(variable.result, spv::DecorationBuiltIn).value_or(UINT32_MAX);
  const auto* known = find_if(kVariables, [&](const BuiltInVariable& each) { return each.which == which; });
  Type* type = scope.pointee(variable.result);
  const auto* vector = dyn_cast<FixedVectorType>(type);
  const bool wantsVector =
      known != kVariables.end() && (known->form == BuiltInVariable::kPerAxis || known->form == BuiltInVariable::kMask);
  if (known == kVariables.end() || !type->isIntOrIntVectorTy() || wantsVector != (vector != nullptr))
    Scope::unsupported(variable);
  if (known->form == BuiltInVariable::kMask) return scope.call(known->function, type, {});
  if (vector == nullptr)
    return scope.CreateZExtOrTrunc(
        scope.call(known->function, scope.getIntNTy(known->form == BuiltInVariable::kSize ? 64 : 32), {}), type);
  Value* all = PoisonValue::get(type);
  for (unsigned axis = 0; axis < vector->getNumElements(); ++axis) {
    Value* value = scope.call(known->function, scope.getInt64Ty(), {Scope::operand(scope.getInt32(axis), false)});
    all = scope.CreateInsertElement(all, scope.CreateZExtOrTrunc(value, vector->getElementType()), axis);
  }
  return all;
}

}  // namespace cruller::compiler::spirv
