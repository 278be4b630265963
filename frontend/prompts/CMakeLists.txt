# What a language model is given to make it translate: chat frames, instructions and --prompt.
heddle_folder(USES frontend/tokenizers)
