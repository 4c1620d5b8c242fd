#include "backend/compiler/memory_facts.hpp"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>

#include "backend/compiler/ir_tools.hpp"

namespace cruller::compiler {

using namespace llvm;

namespace {

// Each access lists the roots that it avoids, so the metadata grows with the square of their number.
constexpr size_t kMaxScopes = 64;

const Value* accessedPointer(const Instruction& instruction) {
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return update->getPointerOperand();
  if (const auto* exchange = dyn_cast<AtomicCmpXchgInst>(&instruction)) return exchange->getPointerOperand();
  if (const auto* bulk = dyn_cast<MemIntrinsic>(&instruction)) return bulk->getRawDest();
  return getLoadStorePointerOperand(&instruction);
}

}  // namespace

void annotateAccesses(Function& function, ArrayRef<MemoryRoot> roots) {
  struct Facts {
    const MemoryRoot* root;
    bool written = false;
    SmallVector<Instruction*> accesses;
  };
  MapVector<const Value*, Facts> byPointer;
  for (const MemoryRoot& root : roots) {
    if (root.pointer) byPointer.insert({root.pointer, {&root, false, {}}});
  }

  bool unknownWrite = false;
  for (Instruction& instruction : instructions(function)) {
    const Value* pointer = accessedPointer(instruction);
    if (pointer == nullptr) continue;
    const auto* load = dyn_cast<LoadInst>(&instruction);
    const bool writes = load == nullptr || !load->isSimple();
    SmallVector<const Value*> objects;
    getUnderlyingObjects(pointer, objects, nullptr, 0);
    for (const Value* object : objects) {
      if (auto* facts = byPointer.find(object); facts != byPointer.end()) {
        facts->second.written |= writes;
        if (objects.size() == 1 && isa<LoadInst, StoreInst>(instruction))
          facts->second.accesses.push_back(&instruction);
      } else if (!isa<AllocaInst>(object) && object->getType()->getPointerAddressSpace() != space::kLocal) {
        unknownWrite |= writes;
      }
    }
  }

  LLVMContext& context = function.getContext();
  MDBuilder metadata(context);
  MDNode* domain = metadata.createAnonymousAliasScopeDomain();
  // The first scope holds all the roots that may overlap.
  SmallVector<Metadata*> scopes{metadata.createAnonymousAliasScope(domain)};
  SmallVector<size_t> scopeOf;
  for (const auto& [pointer, facts] : byPointer) {
    const bool own = facts.root->isDisjoint && scopes.size() < kMaxScopes;
    scopeOf.push_back(own ? scopes.size() : 0);
    if (own) scopes.push_back(metadata.createAnonymousAliasScope(domain));
  }
  for (const auto [entry, scope] : zip(byPointer, scopeOf)) {
    const auto& [pointer, facts] = entry;
    SmallVector<Metadata*> others = scopes;
    others.erase(others.begin() + scope);
    const bool isGlobal = pointer->getType()->getPointerAddressSpace() == space::kGlobal;
    const bool invariant =
        isGlobal && !facts.written && (facts.root->isReadOnly || (facts.root->isDisjoint && !unknownWrite));
    for (Instruction* access : facts.accesses) {
      access->setMetadata(LLVMContext::MD_alias_scope, MDNode::get(context, scopes[scope]));
      access->setMetadata(LLVMContext::MD_noalias, MDNode::get(context, others));
      if (invariant) access->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(context, {}));
    }
  }
}

}  // namespace cruller::compiler
