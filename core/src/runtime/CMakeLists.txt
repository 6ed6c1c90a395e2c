target_sources(kiln-core PRIVATE version.cpp)
target_compile_definitions(kiln-core PRIVATE KILN_VERSION="${PROJECT_VERSION}"
                                             KILN_LIB_TO_BIN="${KILN_LIB_TO_BIN}")
