# Model folders on the Hugging Face Hub.
heddle_folder(USES frontend/checkpoint PRIVATE CURL::libcurl OpenSSL::Crypto)
target_compile_definitions(${target} PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}")
