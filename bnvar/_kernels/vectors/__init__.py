"""All hand-written LLVM. Each loop stands beside its plain twin, which says what it computes."""
