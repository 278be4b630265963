# Threads, memory and devices, and the calls of a program's functions.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  set(gpus CudaDevice.cpp CudaGpu.cpp CudaQueue.cpp GpuDriver.cpp OpenClDevice.cpp OpenClGpu.cpp)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL Emscripten)
  set(threads_and_training CpuDevice.cpp Learner.cpp ThreadPool.cpp Threading.cpp)
endif()
heddle_folder(USES runtime/support EXCLUDE ${gpus} ${threads_and_training})
