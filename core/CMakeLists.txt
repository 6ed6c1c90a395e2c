# The plugin ABI and the abstract backend interfaces: headers alone.
add_library(kiln-headers INTERFACE)
add_library(Kiln::headers ALIAS kiln-headers)
target_include_directories(kiln-headers INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(kiln-headers INTERFACE cxx_std_20)

find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS filesystem)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

# Reading and replacing files, which the commands do as the core does.
set(file_sources src/base/file.cpp src/base/pending_file.cpp)
add_library(kiln-files STATIC ${file_sources})
target_include_directories(kiln-files PUBLIC src)
target_link_libraries(kiln-files PRIVATE fmt::fmt)

# The code of libkiln. Tests of its inner parts link this instead of the shared library.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} src/*.cpp)
file(GLOB c_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} src/c_api/*.cpp)
list(REMOVE_ITEM sources ${file_sources} ${c_sources})
add_library(kiln-core OBJECT ${sources})
kiln_compile_in_batches(kiln-core 12)
target_link_libraries(kiln-core PUBLIC Kiln::headers kiln-files fmt::fmt Boost::filesystem
                                       PkgConfig::xxhash Threads::Threads ${CMAKE_DL_LIBS}
                                PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(kiln-core PRIVATE KILN_VERSION="${PROJECT_VERSION}"
                                             KILN_LIB_TO_BIN="${KILN_LIB_TO_BIN}")

# Apart from the rest, so that a test can see which of the C++ API's functions it calls.
add_library(kiln-c-api OBJECT ${c_sources})
kiln_compile_in_batches(kiln-c-api 0)
target_include_directories(kiln-c-api PRIVATE src)
target_link_libraries(kiln-c-api PRIVATE Kiln::headers fmt::fmt)

add_library(kiln-library SHARED)
add_library(Kiln::kiln ALIAS kiln-library)
target_link_libraries(kiln-library PUBLIC Kiln::headers PRIVATE kiln-core kiln-c-api)
set_target_properties(kiln-library PROPERTIES OUTPUT_NAME kiln EXPORT_NAME kiln
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_options(kiln-library PRIVATE LINKER:-z,nodelete) # It leaves exit handlers and threads.
target_link_options(kiln-library PRIVATE LINKER:-z,now) # Binding lazily slows the first build.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(kiln-library PRIVATE "LINKER:--version-script=${exports}")
set_target_properties(kiln-library PROPERTIES LINK_DEPENDS ${exports})
