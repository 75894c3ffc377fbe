"""The rules of an LDS frame, and three sources of facts: the assembly, the run, and LLVM's own pass."""
