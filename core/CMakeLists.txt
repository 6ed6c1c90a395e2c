# The plugin ABI and the abstract backend interfaces: headers alone.
add_library(kiln-headers INTERFACE)
add_library(Kiln::headers ALIAS kiln-headers)
target_include_directories(kiln-headers INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(kiln-headers INTERFACE cxx_std_20)
