# Prepares a loaded model for fine-tuning.
heddle_folder(USES frontend/load PRIVATE heddle::SentencePiece)
heddle_precompile_mlir(${target})
