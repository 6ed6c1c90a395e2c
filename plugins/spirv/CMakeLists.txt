find_path(KILN_VULKAN_INCLUDE_DIR vulkan/vulkan_core.h)
find_program(KILN_SPIRV_AS spirv-as)
if(NOT KILN_VULKAN_INCLUDE_DIR OR NOT KILN_SPIRV_AS)
  kiln_left_out("Vulkan's headers (libvulkan-dev) or spirv-as (spirv-tools)"
                "there is no spirv backend")
  return()
endif()

# What the plugin and its compiler both read and write.
add_library(kiln-spirv-formats OBJECT image.cpp target.cpp)
target_include_directories(kiln-spirv-formats PUBLIC .)
target_link_libraries(kiln-spirv-formats PUBLIC Kiln::sdk fmt::fmt)

kiln_add_plugin(spirv
  api.cpp arguments.cpp backend.cpp buffer.cpp cache.cpp compiler.cpp context.cpp device.cpp encoder.cpp
  event.cpp features.cpp hardware_queue.cpp kernel.cpp loop_watch.cpp memory.cpp
  physical_device.cpp pipeline.cpp program.cpp queue.cpp recording.cpp transfers.cpp)
target_include_directories(kiln-spirv SYSTEM PRIVATE ${KILN_VULKAN_INCLUDE_DIR})
target_compile_definitions(kiln-spirv PRIVATE VK_NO_PROTOTYPES)
target_link_libraries(kiln-spirv PRIVATE kiln-spirv-formats Threads::Threads)

add_custom_command(OUTPUT copy.spv DEPENDS copy.spvasm VERBATIM
  COMMAND ${KILN_SPIRV_AS} --target-env vulkan1.2 ${CMAKE_CURRENT_SOURCE_DIR}/copy.spvasm -o copy.spv)
kiln_embed(kiln-spirv NAMESPACE kiln::spirv FILES ${CMAKE_CURRENT_BINARY_DIR}/copy.spv)

add_subdirectory(compiler)
