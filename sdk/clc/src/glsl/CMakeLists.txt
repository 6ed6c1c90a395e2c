file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(kiln-clc PRIVATE ${sources})

kiln_clc_embed(glsl_prelude ${CMAKE_CURRENT_SOURCE_DIR}/prelude.glsl)
kiln_clc_library(vulkan lib/vulkan.cl)
foreach(variant lavapipe nvidia relaxed)
  kiln_clc_library(vulkan_${variant} lib/${variant}.cl)
endforeach()
