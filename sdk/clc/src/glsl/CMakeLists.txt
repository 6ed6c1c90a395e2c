file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(kiln-clc PRIVATE ${sources})
# Each file spends most of its time reading the same LLVM headers, so they compile as one.
set_source_files_properties(${sources} TARGET_DIRECTORY kiln-clc PROPERTIES UNITY_GROUP glsl)
if(NOT CMAKE_UNITY_BUILD)
  set_target_properties(kiln-clc PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endif()

kiln_clc_embed(glsl_prelude ${CMAKE_CURRENT_SOURCE_DIR}/prelude.glsl)
kiln_clc_library(vulkan lib/vulkan.cl)
foreach(variant lavapipe nvidia relaxed)
  kiln_clc_library(vulkan_${variant} lib/${variant}.cl)
endforeach()
