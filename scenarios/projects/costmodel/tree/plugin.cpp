#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Passes/PassPlugin.h"

using namespace llvm;

unsigned costOf(LLVMValueRef Instruction);

/// Gives each function an estimate of its cost, as an attribute.
struct CostModelPass : PassInfoMixin<CostModelPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    unsigned Cost = 0;
    for (Instruction &I : instructions(F))
      Cost += costOf(wrap(&I));
    F.addFnAttr("cost", std::to_string(Cost));
    return PreservedAnalyses::all();
  }
};

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "costmodel", "1", [](PassBuilder &Builder) {
            Builder.registerScalarOptimizerLateEPCallback(
                [](FunctionPassManager &Passes, OptimizationLevel) { Passes.addPass(CostModelPass()); });
          }};
}
