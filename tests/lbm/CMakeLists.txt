if(NOT TARGET kiln-lbm)
  return()
endif()

# The reference solver is optimised, unlike the assertions.
add_library(lbm-reference STATIC reference.cpp)
target_link_libraries(lbm-reference PUBLIC Kiln::lbm)

kiln_add_test(lbm checkpoint_test.cpp command_test.cpp example_test.cpp mask_test.cpp
              physics_test.cpp ranks_test.cpp scheme_test.cpp shedding_test.cpp
              LIBRARIES lbm-reference kiln-support)
add_dependencies(test-lbm kiln-lbm)
target_compile_definitions(test-lbm PRIVATE
                           KILN_HAS_MPI=$<BOOL:$<TARGET_PROPERTY:kiln-lbm,KILN_HAS_MPI>>)
