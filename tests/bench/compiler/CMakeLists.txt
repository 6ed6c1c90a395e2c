target_sources(kiln-bench PRIVATE compiler.cpp)
file(GLOB kernels CONFIGURE_DEPENDS kernels/*.cl)
kiln_embed(kiln-bench NAMESPACE kiln::bench::compiler FILES ${kernels})
