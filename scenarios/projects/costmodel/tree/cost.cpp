#include "llvm-c/Core.h"
#include "llvm/Support/ErrorHandling.h"

static unsigned latencyOf(LLVMOpcode Opcode) {
#define LATENCY(Name, Cycles) if (Opcode == LLVM##Name) return Cycles;
#include "latency.def"
  return 1;
}

static unsigned widthOf(LLVMTypeRef Type) {
  switch (LLVMGetTypeKind(Type)) {
  case LLVMIntegerTypeKind: return LLVMGetIntTypeWidth(Type);
  case LLVMPointerTypeKind: return 64;
  default: llvm_unreachable("Type has no scalar width");
  }
}

unsigned costOf(LLVMValueRef Instruction) {
  const LLVMOpcode Opcode = LLVMGetInstructionOpcode(Instruction);
#define SCALES(Name) if (Opcode == LLVM##Name) return latencyOf(Opcode) * (1 + widthOf(LLVMTypeOf(Instruction)) / 128);
#include "arithmetic.def"
#include "memory.def"
  return latencyOf(Opcode);
}
