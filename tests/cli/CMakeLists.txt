if(NOT TARGET kiln-cli)
  return()
endif()

kiln_add_test(cli build.cpp cache.cpp npy.cpp run.cpp support.cpp tune.cpp values.cpp
              LIBRARIES kiln-cli-values nlohmann_json::nlohmann_json)
set_target_properties(test-cli PROPERTIES UNITY_BUILD ON) # Reads nlohmann-json once.
add_dependencies(test-cli kiln-cli)
