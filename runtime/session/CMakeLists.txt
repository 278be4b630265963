# A model at work, which joins text to search.
heddle_folder(USES runtime/corpora runtime/search)
