find_package(doctest QUIET)
if(NOT doctest_FOUND)
  kiln_left_out("doctest (doctest-dev)" "there is no conformance suite")
  return()
endif()

# Objects, because a linker would drop rules from an archive: nothing refers to them.
add_library(kiln-conformance OBJECT
  src/child.cpp src/rule_runner.cpp src/run.cpp src/subject.cpp
  src/rules/arguments.cpp src/rules/buffers.cpp src/rules/cache.cpp src/rules/concurrency.cpp
  src/rules/image_launches.cpp src/rules/images.cpp src/rules/launches.cpp src/rules/memory.cpp
  src/rules/programs.cpp src/rules/queues.cpp src/rules/recording_changes.cpp
  src/rules/recordings.cpp src/rules/rectangles.cpp src/rules/teardown.cpp src/rules/variables.cpp)
kiln_compile_in_batches(kiln-conformance 7)
target_include_directories(kiln-conformance PUBLIC include PRIVATE src)
target_link_libraries(kiln-conformance PUBLIC Kiln::kiln
                                       PRIVATE doctest::doctest fmt::fmt Threads::Threads)
target_compile_definitions(kiln-conformance PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                           DOCTEST_CONFIG_NO_POSIX_SIGNALS)
target_compile_options(kiln-conformance PRIVATE -O0) # Optimising assertions triples build time.

add_library(kiln-conformance-kernels STATIC)
kiln_embed(kiln-conformance-kernels NAMESPACE kiln::conformance FILES
  kernels/conformance.cl kernels/conformance.cu kernels/conformance.comp)
target_include_directories(kiln-conformance PRIVATE
  $<TARGET_PROPERTY:kiln-conformance-kernels,INCLUDE_DIRECTORIES>)
target_link_libraries(kiln-conformance PUBLIC kiln-conformance-kernels)
