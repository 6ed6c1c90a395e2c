# kiln_install_notice(<package>...) installs the notices of projects whose code is compiled into
# Kiln's files. They come from Debian's packages of those names, or from KILN_NOTICE_<package>.
# One that is missing is a warning when configuring and installing, and stops cpack.
function(kiln_install_notice)
  foreach(package IN LISTS ARGN)
    set(KILN_NOTICE_${package} /usr/share/doc/${package}/copyright CACHE FILEPATH
        "The licence and copyright notice of ${package}")
    file(REAL_PATH "${KILN_NOTICE_${package}}" notice)
    if(EXISTS "${notice}" AND NOT IS_DIRECTORY "${notice}")
      install(FILES ${notice} DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/kiln/notices RENAME ${package})
      continue()
    endif()
    string(CONCAT complaint "Kiln holds code of ${package}, whose notice is not there to install. "
                  "Name its file with -DKILN_NOTICE_${package}=FILE before passing this build on.")
    message(WARNING ${complaint})
    install(CODE "message(WARNING \"${complaint}\")")
    set_property(GLOBAL APPEND_STRING PROPERTY KILN_MISSING_NOTICES "${complaint}\n")
  endforeach()
endfunction()
