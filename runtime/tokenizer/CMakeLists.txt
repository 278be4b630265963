# Between text and tokens.
heddle_folder(USES runtime/support PRIVATE heddle::SentencePiece)
