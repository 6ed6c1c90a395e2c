if(NOT TARGET Kiln::sparse)
  return()
endif()
kiln_add_test(sparse
  command.cpp device_csr.cpp products.cpp random_tensors.cpp reading.cpp solver.cpp storage.cpp
  writing.cpp
  LIBRARIES Kiln::sparse kiln-support)
add_dependencies(test-sparse kiln-sparse)
