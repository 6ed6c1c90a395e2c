kiln_add_test(algorithms calls.cpp compact.cpp example.cpp sort.cpp sums.cpp
              LIBRARIES Kiln::algorithms)
target_include_directories(test-algorithms PRIVATE ${PROJECT_SOURCE_DIR}/samples/algorithms/src)
kiln_compile_in_batches(test-algorithms 5)
