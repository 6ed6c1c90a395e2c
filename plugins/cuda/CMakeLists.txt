if(CUDAToolkit_FOUND)
  find_file(KILN_NVRTC_HEADER nvrtc.h PATHS ${CUDAToolkit_INCLUDE_DIRS} NO_DEFAULT_PATH)
endif()
if(NOT CUDAToolkit_FOUND OR NOT KILN_NVRTC_HEADER)
  kiln_left_out("a CUDA toolkit (12 or later, with NVRTC)"
                "the cuda plugin is left out; NVIDIA GPUs still work through OpenCL and Vulkan")
  return()
endif()

kiln_add_plugin(cuda api.cpp backend.cpp cache.cpp compiler.cpp cpp_types.cpp device.cpp
                device_info.cpp event.cpp image.cpp kernel.cpp linker.cpp nvrtc.cpp program.cpp
                ptx.cpp queue.cpp recording.cpp reflection.cpp source_text.cpp structs.cpp
                toolkit.cpp transfer.cpp traps.cpp variables.cpp)
target_include_directories(kiln-cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(kiln-cuda PRIVATE Threads::Threads)
target_compile_definitions(kiln-cuda PRIVATE KILN_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
add_subdirectory(headers)
