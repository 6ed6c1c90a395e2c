add_executable(test-conformance main.cpp)
target_link_libraries(test-conformance PRIVATE kiln-conformance fmt::fmt)
add_test(NAME conformance COMMAND test-conformance)
set_tests_properties(conformance PROPERTIES TIMEOUT 900)
