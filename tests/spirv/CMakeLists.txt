if(NOT TARGET kiln-spirv-compiler)
  return()
endif()

set(libraries "")
foreach(part link opt)
  string(REPLACE SPIRV-Tools. SPIRV-Tools-${part}. library ${KILN_SPIRV_TOOLS})
  list(APPEND libraries ${library})
endforeach()
kiln_add_test(spirv driver.cpp modules.cpp opencl_c.cpp shaders.cpp targets.cpp
              LIBRARIES ${libraries} ${KILN_SPIRV_TOOLS} ${CMAKE_DL_LIBS})
target_include_directories(test-spirv SYSTEM PRIVATE ${KILN_SPIRV_TOOLS_HEADERS})
