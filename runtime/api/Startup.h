#pragma once

namespace heddle::api {

/// Throws std::bad_alloc if there was no memory for what the library sets up as it is loaded.
void checkStarted();

} // namespace heddle::api
