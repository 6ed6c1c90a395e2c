kiln_add_plugin(plain plain_plugin.c)
set_target_properties(kiln-plain PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/test-plugins)

# The core alone, on plugins with no driver: quick enough to run under the sanitizers too.
kiln_add_test(core fallback_test.cpp image_test.cpp pool_test.cpp recording_test.cpp
              selection_test.cpp tuner_test.cpp variable_test.cpp)
add_dependencies(test-core kiln-plain kiln-mock)

# The core's features that need real drivers, or a process of their own.
add_executable(kiln-scenario scenario.cpp)
target_link_libraries(kiln-scenario PRIVATE Kiln::kiln)
target_compile_options(kiln-scenario PRIVATE -O0)
kiln_add_test(runtime arguments_test.cpp misuse_test.cpp process_test.cpp trace_test.cpp
              tuning_test.cpp LIBRARIES nlohmann_json::nlohmann_json)
add_dependencies(test-runtime kiln-scenario kiln-backends)
