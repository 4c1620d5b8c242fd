#include "backend/nvidia/llvm_repairs.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/OptBisect.h>

#include "backend/compiler/ir_tools.hpp"

namespace cruller::backend::nvidia {

using namespace llvm;

namespace {

/// Strength reduction moves additions across a sign extension even where they wrap, and gains nothing that the
/// assembler does not. The vectoriser has already run.
class SkippedPasses final : public OptPassGate {
 public:
  [[nodiscard]] bool isEnabled() const override { return true; }
  [[nodiscard]] bool shouldRunPass(StringRef name, StringRef /*unit*/) const override {
    return name != "slsr" && name != "load-store-vectorizer";
  }
};

/// The pass that splits constants off addresses takes it that a char or a short did not wrap before it was extended.
/// It does not look through shifts, and instruction selection turns them back.
void extendShortSumsByShifting(Function& entry) {
  for (SExtInst* extension : compiler::collect<SExtInst>(entry)) {
    Value* narrow = extension->getOperand(0);
    const unsigned bits = narrow->getType()->isIntegerTy() ? narrow->getType()->getIntegerBitWidth() : 0;
    if (bits <= 1 || bits >= 32 || !isa<BinaryOperator, TruncInst>(narrow)) continue;
    IRBuilder<> builder(extension);
    const unsigned distance = extension->getType()->getIntegerBitWidth() - bits;
    Value* raised = builder.CreateShl(builder.CreateZExt(narrow, extension->getType()), distance);
    compiler::replaceAndErase(*extension, builder.CreateAShr(raised, distance));
  }
}

/// The vectoriser compares two extended indices by a rule of its own, which overlooks the size of their elements and
/// their wrapping. Behind an addition of zero they are left to scalar evolution.
void widenAccesses(Function& entry, TargetMachine& machine) {
  SmallVector<WeakVH> screens;
  for (GetElementPtrInst* address : compiler::collect<GetElementPtrInst>(entry)) {
    for (Use& index : address->indices()) {
      if (!isa<SExtInst, ZExtInst>(index)) continue;
      index = screens.emplace_back(
          BinaryOperator::CreateAdd(index, Constant::getNullValue(index->getType()), "", address->getIterator()));
    }
  }
  // A masked load from the parameters would make every thread copy them all to its stack.
  SmallVector<LoadInst*> ofParameters = compiler::collect<LoadInst>(entry);
  erase_if(ofParameters, [](const LoadInst* load) {
    SmallVector<const Value*> objects;
    getUnderlyingObjects(load->getPointerOperand(), objects, nullptr, 0);
    return load->isVolatile() || none_of(objects, IsaPred<Argument>);
  });
  for (LoadInst* load : ofParameters) load->setVolatile(true);
  compiler::runPasses(entry, &machine, "load-store-vectorizer");
  for (LoadInst* load : ofParameters) load->setVolatile(false);
  for (Value* screen : screens) {
    if (auto* sum = cast_or_null<Instruction>(screen)) compiler::replaceAndErase(*sum, sum->getOperand(0));
  }
}

}  // namespace

std::string emitSoundPtx(Function& entry, TargetMachine& machine) {
  widenAccesses(entry, machine);
  extendShortSumsByShifting(entry);
  static SkippedPasses gate;
  entry.getContext().setOptPassGate(gate);
  return compiler::emitCode(*entry.getParent(), machine, true);
}

}  // namespace cruller::backend::nvidia
