#include "backend/compiler/printf_lowering.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "backend/abi.h"
#include "backend/compiler/ir_tools.hpp"
#include "backend/printf_format.hpp"

namespace cruller::compiler {

using namespace llvm;

namespace {

/// One stretch of a record: a value, or the characters at an address.
struct Field {
  Value* value;
  Value* textBytes = nullptr;
};

class PrintfCall {
 public:
  explicit PrintfCall(CallInst& call) : call_(call), builder_(&call) {}

  void lower() {
    addText(call_.getArgOperand(0));
    StringRef format;
    const bool formatIsKnown = getConstantStringInfo(call_.getArgOperand(0), format);
    const std::string conversions = backend::printfConversions(format);
    for (const auto [index, argument] : enumerate(drop_begin(call_.args()))) {
      StringRef literal;
      const bool wantsText = formatIsKnown
                                 ? index < conversions.size() && conversions[index] == 's'
                                 : argument->getType()->isPointerTy() && getConstantStringInfo(argument, literal);
      addValue(argument, wantsText && argument->getType()->isPointerTy());
    }

    Value* length = builder_.getInt32(sizeof(uint32_t));
    for (const Field& field : fields_) length = builder_.CreateAdd(length, sizeOf(field));
    Value* cursor = callBuiltin("__cruller_printf_reserve", builder_.getPtrTy(space::kGlobal), length);
    Value* full = builder_.CreateIsNull(cursor);
    Value* status = builder_.CreateSExt(full, call_.getType());
    builder_.SetInsertPoint(SplitBlockAndInsertIfElse(full, &call_, false));
    for (const Field& field : fields_) {
      if (field.textBytes != nullptr) {
        builder_.CreateMemCpy(cursor, Align(1), field.value, Align(1), field.textBytes);
      } else {
        builder_.CreateAlignedStore(field.value, cursor, Align(1));
      }
      cursor = builder_.CreateInBoundsPtrAdd(cursor, sizeOf(field));
    }
    replaceAndErase(call_, status);
  }

 private:
  Value* callBuiltin(StringRef name, Type* result, Value* argument) {
    return builder_.CreateCall(call_.getModule()->getOrInsertFunction(name, result, argument->getType()), argument);
  }

  Value* sizeOf(const Field& field) {
    if (field.textBytes != nullptr) return field.textBytes;
    return builder_.getInt32(call_.getDataLayout().getTypeStoreSize(field.value->getType()));
  }

  void addText(Value* text) {
    StringRef literal;
    Value* bytes = getConstantStringInfo(text, literal)
                       ? builder_.getInt32(literal.size() + 1)
                       : callBuiltin("__cruller_text_bytes", builder_.getInt32Ty(),
                                     builder_.CreateAddrSpaceCast(text, builder_.getPtrTy()));
    fields_.push_back({text, bytes});
  }

  void addValue(Value* argument, bool isText) {
    Value* value = argument;
    if (value->getType()->isPointerTy()) value = builder_.CreatePtrToInt(value, builder_.getInt64Ty());
    Type* type = value->getType();
    if (!type->isIntOrIntVectorTy() && !type->isFPOrFPVectorTy()) return;
    const unsigned numberKind = type->isFPOrFPVectorTy() ? abi::kPrintfFloat : abi::kPrintfInteger;
    const unsigned elements = type->isVectorTy() ? cast<FixedVectorType>(type)->getNumElements() : 1;
    for (const unsigned byte :
         {isText ? unsigned{abi::kPrintfText} : numberKind, type->getScalarSizeInBits() / 8, elements}) {
      fields_.push_back({builder_.getInt8(byte)});
    }
    fields_.push_back({value});
    if (isText) addText(argument);
  }

  CallInst& call_;
  IRBuilder<> builder_;
  SmallVector<Field> fields_;
};

}  // namespace

void lowerPrintfCalls(Function& function) {
  for (CallInst* call : callsTo(function, "printf")) PrintfCall(*call).lower();
}

}  // namespace cruller::compiler
