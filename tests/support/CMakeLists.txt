add_library(kiln-test-support STATIC main.cpp test_support.cpp)
target_include_directories(kiln-test-support PUBLIC .)
target_link_libraries(kiln-test-support PUBLIC Kiln::kiln doctest::doctest fmt::fmt Threads::Threads)
target_compile_definitions(kiln-test-support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                                                    DOCTEST_CONFIG_TREAT_CHAR_STAR_AS_STRING)
target_compile_options(kiln-test-support PRIVATE -O1)
