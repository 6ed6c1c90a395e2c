add_library(kiln-support INTERFACE)
target_include_directories(kiln-support INTERFACE include)
target_link_libraries(kiln-support INTERFACE Kiln::kiln fmt::fmt)
