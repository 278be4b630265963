# A document as every format presents it: what there is to translate, and a way to write that back.
add_compile_options($<$<CONFIG:Release>:-O1>) # The model takes nearly all of a document's time.
heddle_folder(USES runtime/support)

add_subdirectory(plain)
add_subdirectory(catalogues)
add_subdirectory(web)
add_subdirectory(xml)
add_subdirectory(formats)
