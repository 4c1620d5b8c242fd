#include "backend/compiler/builtin_linker.hpp"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IRBuilder.h>

#include "support/text.hpp"

namespace cruller::compiler {

using namespace llvm;

namespace {

constexpr StringLiteral kSamplerInitializer = "__translate_sampler_initializer";
constexpr StringLiteral kFieldPrefix = "__cruller_field";

// A vector overload with more instructions than this loops over its lanes, to keep compile times down.
constexpr unsigned kMaxUnrolledInstructions = 480;

/// Library functions take generic pointers, whatever the caller has.
Value* adapt(IRBuilder<>& builder, Value* value, Type* type) {
  return type->isPointerTy() ? builder.CreateAddrSpaceCast(value, type) : value;
}

bool fits(const Function& declaration, const Function& definition, bool perLane) {
  const auto matches = [&](Type* declared, Type* defined) {
    return (declared->isPointerTy() && defined->isPointerTy()) ||
           (perLane ? declared->getScalarType() : declared) == defined;
  };
  Type* result = declaration.getReturnType();
  // The lanes of a comparison's result are as wide as its operands.
  const bool resultFits = matches(result, definition.getReturnType()) ||
                          (perLane && result->isIntOrIntVectorTy() && definition.getReturnType()->isIntegerTy(32));
  return resultFits && (!perLane || result->isVectorTy()) &&
         equal(declaration.getFunctionType()->params(), definition.getFunctionType()->params(), matches);
}

void forward(IRBuilder<>& builder, Function& caller, Function& callee) {
  SmallVector<Value*> arguments;
  for (const auto [argument, parameter] : zip(caller.args(), callee.args())) {
    arguments.push_back(adapt(builder, &argument, parameter.getType()));
  }
  Value* result = builder.CreateCall(&callee, arguments);
  builder.CreateRet(caller.getReturnType()->isVoidTy() ? nullptr : adapt(builder, result, caller.getReturnType()));
}

/// Builds a vector overload from the scalar one. Scalar arguments serve every lane, and pointers move along with it.
class LaneExpander {
 public:
  LaneExpander(IRBuilder<>& builder, Function& vector, Function& scalar, const Signature& signature)
      : builder_(builder),
        vector_(vector),
        scalar_(scalar),
        signature_(signature),
        type_(cast<FixedVectorType>(vector.getReturnType())) {}

  void expand() {
    const unsigned lanes = type_->getNumElements();
    if (scalar_.getInstructionCount() * lanes > kMaxUnrolledInstructions) {
      loopOverLanes();
      return;
    }
    Value* result = PoisonValue::get(type_);
    for (unsigned lane = 0; lane < lanes; ++lane) {
      Value* value = computeLane(builder_.getInt64(lane),
                                 [&](Argument& argument) { return builder_.CreateExtractElement(&argument, lane); });
      result = builder_.CreateInsertElement(result, value, lane);
    }
    builder_.CreateRet(result);
  }

 private:
  void loopOverLanes() {
    const auto arrayFor = [&](Type* type) {
      const auto* vector = cast<FixedVectorType>(type);
      return builder_.CreateAlloca(ArrayType::get(vector->getElementType(), vector->getNumElements()));
    };
    const auto at = [&](AllocaInst* array, Value* lane) {
      return builder_.CreateInBoundsGEP(array->getAllocatedType()->getArrayElementType(), array, lane);
    };
    const unsigned lanes = type_->getNumElements();
    AllocaInst* results = arrayFor(type_);
    DenseMap<Argument*, AllocaInst*> inputs;
    for (Argument& argument : vector_.args()) {
      if (argument.getType()->isVectorTy()) inputs[&argument] = arrayFor(argument.getType());
    }
    for (Argument& argument : vector_.args()) {
      for (unsigned lane = 0; lane < lanes && inputs.contains(&argument); ++lane) {
        builder_.CreateStore(builder_.CreateExtractElement(&argument, lane),
                             at(inputs[&argument], builder_.getInt64(lane)));
      }
    }

    BasicBlock* entry = builder_.GetInsertBlock();
    BasicBlock* loop = BasicBlock::Create(builder_.getContext(), "", &vector_);
    BasicBlock* done = BasicBlock::Create(builder_.getContext(), "", &vector_);
    builder_.CreateBr(loop);
    builder_.SetInsertPoint(loop);
    PHINode* index = builder_.CreatePHI(builder_.getInt64Ty(), 2);
    Value* value = computeLane(index, [&](Argument& argument) {
      return builder_.CreateLoad(argument.getType()->getScalarType(), at(inputs[&argument], index));
    });
    builder_.CreateStore(value, at(results, index));
    Value* next = builder_.CreateNUWAdd(index, builder_.getInt64(1));
    index->addIncoming(builder_.getInt64(0), entry);
    index->addIncoming(next, loop);
    builder_.CreateCondBr(builder_.CreateICmpULT(next, builder_.getInt64(lanes)), loop, done);

    builder_.SetInsertPoint(done);
    Value* result = PoisonValue::get(type_);
    for (unsigned lane = 0; lane < lanes; ++lane) {
      result = builder_.CreateInsertElement(
          result, builder_.CreateLoad(type_->getElementType(), at(results, builder_.getInt64(lane))), lane);
    }
    builder_.CreateRet(result);
  }

  Value* computeLane(Value* lane, function_ref<Value*(Argument&)> laneOf) {
    SmallVector<Value*> arguments;
    for (const auto [argument, parameter] : zip(vector_.args(), signature_.parameters)) {
      if (parameter.isPointer) {
        Type* element = parameter.element == "int" ? builder_.getInt32Ty() : type_->getElementType();
        arguments.push_back(adapt(builder_, builder_.CreateInBoundsGEP(element, &argument, lane), builder_.getPtrTy()));
      } else {
        arguments.push_back(argument.getType()->isVectorTy() ? laneOf(argument) : &argument);
      }
    }
    Value* result = builder_.CreateCall(&scalar_, arguments);
    // A true lane of a vector comparison has all its bits set.
    const bool compares = signature_.name.starts_with("is") || signature_.name == "signbit";
    return compares ? builder_.CreateSExt(builder_.CreateIsNotNull(result), type_->getElementType()) : result;
  }

  IRBuilder<>& builder_;
  Function& vector_;
  Function& scalar_;
  const Signature& signature_;
  FixedVectorType* type_;
};

}  // namespace

bool isCompilerSupplied(StringRef name) { return name == kSamplerInitializer || name == "printf"; }

bool BuiltinLinker::define(Function& declaration) {
  if (declaration.isIntrinsic()) return false;
  const Signature signature = Signature::ofSymbol(declaration.getName());
  const std::optional<Builtin> builtin = findBuiltin(signature, targetSet_);
  const bool readsField = signature.name.starts_with(kFieldPrefix);
  if (!builtin && !readsField && signature.name != kSamplerInitializer) return false;

  Function* definition = builtin ? &import(*builtin, declaration.getContext()) : nullptr;
  if (builtin && !fits(declaration, *definition, builtin->perLane)) {
    throw CompileError(format("the program declares {} with the wrong types", signature.text()));
  }
  declaration.setLinkage(GlobalValue::InternalLinkage);
  declaration.setAttributes({});
  IRBuilder<> builder(BasicBlock::Create(declaration.getContext(), "", &declaration));
  if (readsField) {
    builder.CreateRet(builder.CreateExtractValue(declaration.getArg(0), signature.name[kFieldPrefix.size()] - '0'));
  } else if (!builtin) {
    builder.CreateRet(
        builder.CreateInsertValue(PoisonValue::get(declaration.getReturnType()), declaration.getArg(0), 0));
  } else if (builtin->perLane) {
    LaneExpander(builder, declaration, *definition, signature).expand();
  } else {
    forward(builder, declaration, *definition);
  }
  return true;
}

void BuiltinLinker::useRelaxedForms(Function& function) {
  for (CallInst* call : collect<CallInst>(function)) {
    const auto* operation = dyn_cast<FPMathOperator>(call);
    const StringRef symbol = calleeName(*call);
    if (operation == nullptr || symbol.empty() || call->getCalledFunction()->isIntrinsic()) continue;
    const bool isInexact = operation->getFPAccuracy() > 0;
    if (!isInexact && !operation->hasApproxFunc()) continue;
    const std::string relaxed = (isInexact ? "__cruller_inexact_" : "__cruller_relaxed_") + demangle(symbol);
    if (findBuiltin(Signature::ofSymbol(relaxed), targetSet_)) {
      call->setCalledFunction(function.getParent()->getOrInsertFunction(relaxed, call->getFunctionType()));
    }
  }
}

Function& BuiltinLinker::import(const Builtin& builtin, LLVMContext& context) {
  std::unique_ptr<llvm::Module>& piece = pieces_[builtin.piece.data()];
  if (!piece) piece = orThrow(getLazyBitcodeModule(MemoryBufferRef(builtin.piece, "builtins"), context));
  return importer_.import(*piece->getFunction(builtin.key));
}

}  // namespace cruller::compiler
