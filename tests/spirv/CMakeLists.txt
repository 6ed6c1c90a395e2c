if(TARGET kiln-spirv-compiler)
  find_library(KILN_ARCHIVE_SPIRV-Tools-link libSPIRV-Tools-link.a REQUIRED)
  kiln_add_test(spirv driver.cpp modules.cpp opencl_c.cpp shaders.cpp targets.cpp
    LIBRARIES ${KILN_ARCHIVE_SPIRV-Tools-link} ${KILN_ARCHIVE_SPIRV-Tools-opt}
              ${KILN_ARCHIVE_SPIRV-Tools} ${CMAKE_DL_LIBS})
endif()
