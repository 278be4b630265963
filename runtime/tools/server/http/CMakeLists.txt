# HTTP with limits on time and memory. It knows nothing of translation.
find_library(HEDDLE_HTTPLIB libcpp-httplib.so.0.11 REQUIRED)
heddle_folder(
  USES runtime/support
  PUBLIC nlohmann_json::nlohmann_json
  PRIVATE ${HEDDLE_HTTPLIB} OpenSSL::Crypto)
# Debian builds the library so, and the layout of its classes depends on that.
target_compile_definitions(${target} PRIVATE
  CPPHTTPLIB_BROTLI_SUPPORT CPPHTTPLIB_OPENSSL_SUPPORT CPPHTTPLIB_ZLIB_SUPPORT)
