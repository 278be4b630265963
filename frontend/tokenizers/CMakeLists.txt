# Reads a folder's tokenizer into the runtime's tables, or learns a new one.
heddle_folder(
  USES frontend/checkpoint runtime/tokenizer
  PRIVATE heddle::SentencePiece heddle::SentencePieceTrainer)
