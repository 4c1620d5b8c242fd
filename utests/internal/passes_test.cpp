// The CPU back end's passes, each on a little IR.

#include <gmock/gmock.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Target/TargetMachine.h>

#include "backend/compiler/ir_tools.hpp"
#include "backend/cpu/passes/bit_tests.hpp"
#include "backend/cpu/passes/cost_model.hpp"
#include "backend/cpu/passes/neighbours.hpp"
#include "backend/cpu/passes/private_memory.hpp"
#include "backend/cpu/passes/widener.hpp"
#include "backend/cpu/passes/work_item_loops.hpp"

namespace cruller::backend::cpu {
namespace {

using testing::HasSubstr;
using testing::Not;
using Kind = Shape::Kind;

constexpr const char* kEarlyExitLoop = R"(
    br label %loop
  loop:
    %k = phi i64 [0, %entry], [%next, %latch]
    %found = icmp eq i64 %k, %x
    br i1 %found, label %out, label %latch
  latch:
    %next = add i64 %k, 1
    %more = icmp ult i64 %next, %n
    br i1 %more, label %loop, label %out
  out:
    %last = phi i64 [%k, %loop], [-1, %latch]
    %result = add i64 %last, 1
    store i64 %result, ptr %own)";

class Passes : public testing::Test {
 protected:
  /// The body has the ids %x and %y, the uniform %n and %a, and %own, which is &a[x] for 8-byte elements.
  void parse(const std::string& body) {
    llvm::SMDiagnostic problem;
    module = llvm::parseAssemblyString(R"(
      declare i64 @__cruller_global_id_x() speculatable memory(none)
      declare i64 @__cruller_global_id_y() speculatable memory(none)
      declare void @__cruller_barrier()
      define void @f(ptr %arguments, ptr %tile, ptr addrspace(3) %local, ptr %scratch, ptr %a, i64 %n) {
      entry:
        %x = call i64 @__cruller_global_id_x()
        %y = call i64 @__cruller_global_id_y()
        %own = getelementptr i64, ptr %a, i64 %x
      )" + body + "\nret void\n}",
                                       problem, context);
    if (!module) throw std::runtime_error(problem.getMessage().str());
    function = module->getFunction("f");
  }

  Shape shapeOf(const char* name, unsigned axis = 0) {
    normalizeControlFlow(*function);
    const ControlTree tree(*function);
    return Shapes(tree, axis).of(function->getValueSymbolTable()->lookup(name));
  }

  std::string widened(std::optional<unsigned> tailAxis = std::nullopt, bool narrowOffsets = true) {
    normalizeControlFlow(*function);
    const ControlTree tree(*function);
    widen(*function, tree, Shapes(tree, 0), {8, narrowOffsets, true, true}, tailAxis);
    compiler::runPasses(*function, nullptr, "adce");
    return text();
  }

  [[nodiscard]] std::string text() const {
    compiler::checkValid(*function);
    std::string printed;
    llvm::raw_string_ostream(printed) << *function;
    return printed;
  }

  llvm::LLVMContext context;
  std::unique_ptr<llvm::Module> module;
  llvm::Function* function = nullptr;
};

TEST_F(Passes, NormalisingLeavesEachLoopOneExitAtItsLatch) {
  parse(kEarlyExitLoop);
  normalizeControlFlow(*function);
  const llvm::DominatorTree dominators(*function);
  const llvm::LoopInfo loops(dominators);
  ASSERT_EQ(loops.getTopLevelLoops().size(), 1);
  EXPECT_EQ(loops.getTopLevelLoops()[0]->getExitingBlock(), loops.getTopLevelLoops()[0]->getLoopLatch());
}

TEST_F(Passes, TheLowBitsOfAVectorAreTestedAtItsOwnWidth) {
  parse(R"(
      %wide = load <8 x i64>, ptr %a
      %low = trunc <8 x i64> %wide to <8 x i32>
      %bits = and <8 x i32> %low, splat (i32 -2)
      %test = icmp ne <8 x i32> %bits, zeroinitializer
      store <8 x i1> %test, ptr %a)");
  testBitsInPlace(*function);
  EXPECT_THAT(text(),
              testing::AllOf(HasSubstr("and <8 x i64> %wide, splat (i64 4294967294)"), HasSubstr("icmp ne <8 x i64>")));
}

TEST_F(Passes, TheTreeNestsAForkThatSharesItsJoinWithAnother) {
  parse(R"(
      %outer = icmp eq i64 %x, 0
      br i1 %outer, label %inner, label %end
    inner:
      %again = icmp eq i64 %n, 0
      br i1 %again, label %deep, label %end
    deep:
      br label %end
    end:)");
  const ControlTree tree(*function);
  const Step& outer = tree.root().steps.at(1);
  const Step& inner = outer.parts.at(0).steps.at(1);
  EXPECT_EQ(inner.kind, Step::Kind::Fork);
  EXPECT_NE(inner.next, outer.next);
  EXPECT_TRUE(Shapes(tree, 0).diverges(outer));
  EXPECT_FALSE(Shapes(tree, 0).diverges(inner));
}

TEST_F(Passes, ShapesFollowArithmeticAndTheAxis) {
  parse(R"(
    %row = mul i64 %y, %n
    %index = sub i64 %row, %x
    %narrow = trunc i64 %index to i32
    %again = zext i32 %narrow to i64
    %clamped = call i64 @llvm.smax.i64(i64 %x, i64 %n)
    %loaded = load i64, ptr %own)");
  EXPECT_TRUE(shapeOf("row").isUniform());
  EXPECT_EQ(shapeOf("own"), (Shape{Kind::Strided, 8}));
  EXPECT_EQ(shapeOf("narrow"), (Shape{Kind::Strided, -1}));
  EXPECT_EQ(shapeOf("again"), (Shape{Kind::Wrapping, -1}));
  EXPECT_EQ(shapeOf("clamped"), (Shape{Kind::Likely, 1}));
  EXPECT_EQ(shapeOf("loaded").kind, Kind::Varying);
  EXPECT_TRUE(shapeOf("loaded", 1).isUniform());
  EXPECT_EQ(shapeOf("row", 1).kind, Kind::Varying);
}

TEST_F(Passes, ACounterStaysUniformInADivergentLoopButNotAfterIt) {
  parse(kEarlyExitLoop);
  EXPECT_TRUE(shapeOf("k").isUniform());
  EXPECT_EQ(shapeOf("result").kind, Kind::Varying);
  EXPECT_THAT(widened(), HasSubstr("phi <8 x i1>"));
}

TEST_F(Passes, AdjacentAccessesBecomeOneAndOnlyATailNeedsAMask) {
  const std::string body = "store i64 %y, ptr %own";
  parse(body);
  EXPECT_THAT(widened(), testing::AllOf(HasSubstr("store <8 x i64>"), Not(HasSubstr("masked"))));
  parse(body);
  EXPECT_THAT(widened(0), HasSubstr("llvm.masked.store.v8i64"));
}

TEST_F(Passes, VectorsAreLoadedWideAndShuffledApart) {
  parse(R"(
    %pair = load <2 x i32>, ptr %own
    %second = extractelement <2 x i32> %pair, i32 1
    store i32 %second, ptr %a)");
  EXPECT_THAT(widened(),
              testing::AllOf(HasSubstr("load <16 x i32>"), HasSubstr("i32 1, i32 3, i32 5"), Not(HasSubstr("gather"))));
}

TEST_F(Passes, AnIndexThatMayWrapIsTestedOnlyInALargeBuffer) {
  const std::string body = R"(
    %narrow = trunc i64 %x to i32
    %shifted = add i32 %narrow, -5
    %index = zext i32 %shifted to i64
    %address = getelementptr i32, ptr %a, i64 %index
    store i32 0, ptr %address)";
  parse(body);
  EXPECT_THAT(widened(), Not(HasSubstr("scatter")));
  parse(body);
  EXPECT_THAT(widened(std::nullopt, false), testing::AllOf(HasSubstr("scatter"), HasSubstr("store <8 x i32>")));
}

TEST_F(Passes, AtomicsOnOnePlaceAreCombined) {
  parse("atomicrmw add ptr %a, i64 %x monotonic");
  EXPECT_THAT(widened(), HasSubstr("llvm.vector.reduce.add"));
}

TEST_F(Passes, PrivateArraysAreInterleavedAcrossLanes) {
  parse(R"(
    %array = alloca [10 x i32]
    %slot = getelementptr i32, ptr %array, i64 %n
    %value = trunc i64 %x to i32
    store i32 %value, ptr %slot)");
  EXPECT_EQ(placePrivateMemory(*function, 8), 8 * 40);
  EXPECT_THAT(widened(), testing::AllOf(HasSubstr("store <8 x i32>"), Not(HasSubstr("alloca [10"))));
}

TEST_F(Passes, BarriersSaveLoadedValuesButRecomputeIds) {
  const auto frameFor = [&](const char* value) {
    parse(std::string(value) + "\ncall void @__cruller_barrier()\nstore <64 x i64> %kept, ptr %own");
    CodeTraits traits;
    buildWorkItemLoops(*function, traits);
    EXPECT_TRUE(traits.hasBarriers);
    EXPECT_THAT(text(), Not(HasSubstr("@__cruller")));
    return traits.frameBytes;
  };
  EXPECT_GT(frameFor("%kept = load <64 x i64>, ptr %own"), 512);
  EXPECT_LT(frameFor("%kept = insertelement <64 x i64> zeroinitializer, i64 %x, i32 0"), 512);
}

TEST_F(Passes, AWalkAlongARowLoadsEightStepsAtOnce) {
  parse(R"(
      %base = addrspacecast ptr %a to ptr addrspace(1)
      %row = mul i64 %x, %n
      br label %loop
    loop:
      %k = phi i64 [0, %entry], [%next, %loop]
      %sum = phi float [0.0, %entry], [%added, %loop]
      %index = add i64 %row, %k
      %address = getelementptr float, ptr addrspace(1) %base, i64 %index
      %value = load float, ptr addrspace(1) %address
      %added = fadd float %sum, %value
      %next = add i64 %k, 1
      %more = icmp ult i64 %next, %n
      br i1 %more, label %loop, label %out
    out:
      store float %added, ptr %own)");
  normalizeControlFlow(*function);
  const std::unique_ptr<llvm::TargetMachine> machine = HostTarget::get().createMachine();
  const RowWalks walks = findRowWalks(*function, *machine);
  EXPECT_TRUE(walks.maps.empty());
  const ControlTree tree(*function);
  EXPECT_FALSE(unrollRowWalks(*function, *machine, walks, Shapes(tree, 1)));
  EXPECT_TRUE(unrollRowWalks(*function, *machine, walks, Shapes(tree, 0)));
  normalizeControlFlow(*function);
  EXPECT_TRUE(mergeNeighbours(*function, *machine, Shapes(ControlTree(*function), 0)));
  EXPECT_THAT(text(), HasSubstr("load <8 x float>"));
}

TEST_F(Passes, TheCostModelPrefersTheContiguousAxis) {
  parse(R"(
    %row = mul i64 %x, %n
    %index = add i64 %row, %y
    %address = getelementptr i32, ptr %a, i64 %index
    store i32 0, ptr %address)");
  const ControlTree tree(*function);
  const HostTarget target{"", "", 32, 16, false, false};
  EXPECT_LT(4 * vectorCost(tree, Shapes(tree, 1), {}, 8, target), vectorCost(tree, Shapes(tree, 0), {}, 8, target));
}

}  // namespace
}  // namespace cruller::backend::cpu
