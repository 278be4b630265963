# Beam search and sampling, over batches of token sequences.
heddle_folder(USES runtime/exec)
