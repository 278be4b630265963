# Adapts a loaded model to a corpus: for fine-tuning, or to write fewer tokens.
heddle_folder(USES frontend/load PRIVATE heddle::SentencePiece)
heddle_precompile_mlir(${target})
