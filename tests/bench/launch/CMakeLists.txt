target_sources(kiln-bench PRIVATE heap_count.cpp launch.cpp transfers.cpp)
kiln_embed(kiln-bench NAMESPACE kiln::bench::launch FILES spin.cl tick.cl tick.comp tick.cu)
add_test(NAME bench-launch COMMAND kiln-bench launch --quick)
