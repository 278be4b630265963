# What heddle knows of raw text: lines, sentences, protected spans and figures.
heddle_folder(USES runtime/tokenizer)
