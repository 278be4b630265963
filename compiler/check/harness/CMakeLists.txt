# What needs only the runtime, and so can check compiled code on a machine without LLVM.
heddle_folder(USES runtime/exec runtime/tokenizer)
