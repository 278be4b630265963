# From the name of a model to a LoadedModel.
heddle_folder(
  USES frontend/dsl frontend/families frontend/hub frontend/prompts runtime/search
    runtime/training/store
  PRIVATE heddle::SentencePiece ${CMAKE_DL_LIBS})
heddle_precompile_mlir(${target})

# A definition file finds the DSL in the executable that loads it. That executable sets
# ENABLE_EXPORTS, and needs every object of the DSL, not just those that it calls itself.
target_sources(${target} INTERFACE $<TARGET_OBJECTS:heddle_frontend_dsl>)
