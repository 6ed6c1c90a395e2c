# libFuzzer programs, which scripts/sanitize builds and runs. Other builds only know their sources,
# so that those are linted. The seeds of fuzz-NAME are in tests/data/fuzz/NAME.
add_custom_target(kiln-fuzzers)

function(kiln_add_fuzzer name library)
  if(NOT TARGET ${library})
    return()
  endif()
  if(KILN_SANITIZE MATCHES fuzzer-no-link)
    add_executable(fuzz-${name} ${name}.cpp entry_point.cpp)
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(kiln-fuzzers fuzz-${name})
  else()
    add_library(fuzz-${name} OBJECT EXCLUDE_FROM_ALL ${name}.cpp entry_point.cpp)
  endif()
  target_link_libraries(fuzz-${name} PRIVATE ${library})
endfunction()

kiln_add_fuzzer(entry kiln-core)
kiln_add_fuzzer(bundle kiln-core)
kiln_add_fuzzer(includes kiln-core)
kiln_add_fuzzer(npy kiln-support)
kiln_add_fuzzer(values kiln-cli-values)
kiln_add_fuzzer(sparse kiln-sparse-storage)
