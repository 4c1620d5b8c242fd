#include "backend/cpu/passes/neighbours.hpp"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ScopedNoAliasAA.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>

#include <map>

#include "backend/compiler/ir_tools.hpp"
#include "backend/cpu/passes/wide_memory.hpp"

namespace cruller::backend::cpu {

using namespace llvm;

namespace {

// These keep the time for a long block linear.
constexpr size_t kRecentFamilies = 32;
constexpr unsigned kMaxDistance = 2000;

class BlockMerger {
 public:
  explicit BlockMerger(ScalarEvolution& evolution) : evolution_(evolution) {}

  bool merge(ArrayRef<Instruction*> scattered) {
    MapVector<std::tuple<size_t, Type*, unsigned>, std::map<int64_t, Instruction*>> rows;
    for (Instruction* access : scattered) {
      const Place place = places_[access] = locate(*access);
      rows[{place.family, getLoadStoreType(access), access->getOpcode()}].emplace(place.offset, access);
    }
    for (const auto& [kind, row] : rows) {
      SmallVector<Instruction*> run;
      for (const auto& [offset, access] : row) {
        if (!run.empty() && places_[run.back()].offset + accessedBytes(*access) != offset)
          mergeRun(std::exchange(run, {}));
        run.push_back(access);
      }
      mergeRun(run);
    }
    return hasMerged_;
  }

 private:
  /// The addresses of a family are known distances apart.
  struct Place {
    size_t family;
    int64_t offset;
  };

  Place locate(Instruction& access) {
    const NarrowAddress address = narrowAddressOf(access, evolution_);
    for (size_t family = families_.size() - std::min(families_.size(), kRecentFamilies); family < families_.size();
         ++family) {
      if (families_[family].base != address.base) continue;
      if (const std::optional<APInt> distance =
              evolution_.computeConstantDifference(address.offset, families_[family].offset))
        return {family, distance->getSExtValue()};
    }
    families_.push_back(address);
    return {families_.size() - 1, 0};
  }

  /// Takes accesses of one kind that follow one another in memory.
  void mergeRun(ArrayRef<Instruction*> run) {
    while (run.size() > 1) {
      const unsigned bytes = accessedBytes(*run[0]);
      const size_t count = bit_floor(std::min<size_t>({run.size(), kMaxMergedAccesses, kMaxMergedBytes / bytes}));
      // Two or three words are gathered as quickly as they are transposed.
      const bool gains =
          bytes < sizeof(uint32_t) || count * WideBuilder::scalarsOf(getLoadStoreType(run[0])).size() >= 4;
      if (Instruction* meeting = gains ? meetingPlace(run.take_front(count)) : nullptr)
        mergeAt(*meeting, run.take_front(count));
      run = run.drop_front(count);
    }
  }

  /// The first of the loads or the last of the stores, if the others can move there.
  Instruction* meetingPlace(ArrayRef<Instruction*> accesses) const {
    const auto [first, last] = std::ranges::minmax(accesses, &Instruction::comesBefore);
    const bool loads = isa<LoadInst>(first);
    unsigned distance = 0;
    for (const Instruction& passed : make_range(first->getIterator(), last->getIterator())) {
      if (++distance > kMaxDistance) return nullptr;
      const bool matters = passed.mayHaveSideEffects() || (!loads && passed.mayReadFromMemory());
      if (!matters || is_contained(accesses, &passed)) continue;
      for (const Instruction* access : accesses) {
        if (passed.comesBefore(access) == loads && mayOverlap(*access, passed)) return nullptr;
      }
    }
    return loads ? first : last;
  }

  [[nodiscard]] bool mayOverlap(const Instruction& access, const Instruction& other) const {
    if (!isPlainAccess(other)) return true;
    const Place here = places_.lookup(&access);
    const auto there = places_.find(&other);
    if (there == places_.end() || there->second.family != here.family) return !areInDifferentObjects(access, other);
    const int64_t distance = there->second.offset - here.offset;
    return distance < accessedBytes(access) && -distance < accessedBytes(other);
  }

  void mergeAt(Instruction& meeting, ArrayRef<Instruction*> accesses) {
    IRBuilder<> builder(&meeting);
    const Place place = places_[accesses[0]];
    Value* start = builder.CreatePtrAdd(getLoadStorePointerOperand(&meeting),
                                        builder.getInt64(place.offset - places_[&meeting].offset));
    Type* type = getLoadStoreType(&meeting);
    const unsigned each = WideBuilder::scalarsOf(type).size();
    Instruction* merged = nullptr;
    if (isa<LoadInst>(meeting)) {
      merged = builder.CreateAlignedLoad(FixedVectorType::get(type->getScalarType(), each * accesses.size()), start,
                                         Align(1));
      for (const auto [index, load] : enumerate(accesses)) {
        load->replaceAllUsesWith(builder.CreateBitCast(
            builder.CreateShuffleVector(merged, createSequentialMask(index * each, each, 0)), type));
      }
    } else {
      SmallVector<Value*> values;
      for (const Instruction* store : accesses)
        values.push_back(
            builder.CreateBitCast(store->getOperand(0), FixedVectorType::get(type->getScalarType(), each)));
      merged = builder.CreateAlignedStore(concatenateVectors(builder, values), start, Align(1));
    }
    merged->copyMetadata(meeting,
                         {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias, LLVMContext::MD_invariant_load});
    for (Instruction* access : accesses) {
      places_.erase(access);
      access->eraseFromParent();
    }
    places_[merged] = place;
    hasMerged_ = true;
  }

  ScalarEvolution& evolution_;
  SmallVector<NarrowAddress> families_;  ///< The address of each one's first member.
  DenseMap<const Instruction*, Place> places_;
  bool hasMerged_ = false;
};

}  // namespace

unsigned accessedBytes(const Instruction& access) {
  return access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
}

bool isPlainAccess(const Instruction& instruction) {
  return isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic() && !instruction.isVolatile();
}

bool isMergeable(const Instruction& instruction) {
  if (!isPlainAccess(instruction)) return false;
  const Type* type = getLoadStoreType(&instruction);
  const uint64_t bits = type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy() ? type->getPrimitiveSizeInBits() : 0;
  return bits <= 64 && isPowerOf2_64(bits) && type->getScalarSizeInBits() >= 8 &&
         getLoadStoreAddressSpace(&instruction) != compiler::space::kGeneric;
}

NarrowAddress narrowAddressOf(Instruction& access, ScalarEvolution& evolution) {
  const SCEV* address = evolution.getSCEV(getLoadStorePointerOperand(&access));
  return {evolution.getPointerBase(address),
          evolution.getTruncateOrNoop(evolution.removePointerBase(address), Type::getInt32Ty(access.getContext()))};
}

bool areInDifferentObjects(const Instruction& mergeable, const Instruction& other) {
  return isa<AllocaInst>(getUnderlyingObject(getLoadStorePointerOperand(&other))) ||
         !ScopedNoAliasAAResult::mayAliasInScopes(mergeable.getMetadata(LLVMContext::MD_alias_scope),
                                                  other.getMetadata(LLVMContext::MD_noalias));
}

bool mergeNeighbours(Function& function, TargetMachine& machine, const Shapes& shapes) {
  // Shapes knows nothing of what merging adds, so it is asked first.
  MapVector<const BasicBlock*, SmallVector<Instruction*>> byBlock;
  for (Instruction& access : make_filter_range(instructions(function), isMergeable)) {
    if (isScattered(access, shapes.of(getLoadStorePointerOperand(&access))))
      byBlock[access.getParent()].push_back(&access);
  }
  byBlock.remove_if([](const auto& entry) { return entry.second.size() < 2; });
  if (byBlock.empty()) return false;
  compiler::LoopAnalyses analyses(function, machine);
  bool hasMerged = false;
  for (const auto& [block, scattered] : byBlock) hasMerged |= BlockMerger(analyses.evolution).merge(scattered);
  return hasMerged;
}

}  // namespace cruller::backend::cpu
