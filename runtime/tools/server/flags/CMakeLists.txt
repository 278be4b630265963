# The server's command line, which `heddle serve` takes too.
heddle_folder(USES runtime/tools)
