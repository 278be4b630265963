# A model at work, which joins text to search.
heddle_folder(USES runtime/search runtime/text)
