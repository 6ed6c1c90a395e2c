file(GLOB sources CONFIGURE_DEPENDS *.cpp)
kiln_add_test(language ${sources} LIBRARIES fmt::fmt)
