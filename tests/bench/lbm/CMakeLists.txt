if(TARGET Kiln::lbm)
  target_sources(kiln-bench PRIVATE lbm.cpp)
  target_link_libraries(kiln-bench PRIVATE Kiln::lbm)
endif()
