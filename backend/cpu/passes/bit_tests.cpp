#include "backend/cpu/passes/bit_tests.hpp"

#include <llvm/IR/PatternMatch.h>

#include "backend/compiler/ir_tools.hpp"

namespace cruller::backend::cpu {

using namespace llvm;
using namespace PatternMatch;

void testBitsInPlace(Function& function) {
  for (ICmpInst* test : compiler::collect<ICmpInst>(function)) {
    Value* wide = nullptr;
    const APInt* bits = nullptr;
    if (!test->getType()->isVectorTy() || !test->isEquality() || !match(test->getOperand(1), m_Zero()) ||
        !match(test->getOperand(0), m_OneUse(m_And(m_OneUse(m_Trunc(m_Value(wide))), m_APInt(bits)))))
      continue;
    IRBuilder<> builder(test);
    Type* type = wide->getType();
    test->setOperand(0, builder.CreateAnd(wide, ConstantInt::get(type, bits->zext(type->getScalarSizeInBits()))));
    test->setOperand(1, Constant::getNullValue(type));
  }
}

}  // namespace cruller::backend::cpu
