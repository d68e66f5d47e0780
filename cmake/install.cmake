# What "cmake --install" and the packages hold. The component "cli" needs no Qt; "window" adds the rest.
include(GNUInstallDirs)
set(data ${CMAKE_INSTALL_DATADIR})

# The portable archive keeps its libraries in lib/maquette, and below it those for one program alone. Unlike a RUNPATH,
# an RPATH also serves those libraries' own needs, and unlike LD_LIBRARY_PATH it does not reach the programs that
# Maquette starts.
function(maquette_install_program program component)
    set_target_properties(${program} PROPERTIES BUILD_WITH_INSTALL_RPATH ON
        INSTALL_RPATH "$ORIGIN/../lib/maquette;$ORIGIN/../lib/maquette/${component}")
    target_link_options(${program} PRIVATE LINKER:--disable-new-dtags)
    install(TARGETS ${program} COMPONENT ${component})
endfunction()

maquette_install_program(maquette cli)
install(FILES ${PROJECT_BINARY_DIR}/app/maquette.1 DESTINATION ${data}/man/man1 COMPONENT cli)
install(FILES ${PROJECT_BINARY_DIR}/app/maquette.bash DESTINATION ${data}/bash-completion/completions
        RENAME maquette COMPONENT cli)
install(FILES README.md CHANGELOG.md DESTINATION ${data}/doc/maquette COMPONENT cli)
install(DIRECTORY docs DESTINATION ${data}/doc/maquette COMPONENT cli)

if(MAQUETTE_GUI)
    maquette_install_program(maquette-gui window)
    install(FILES resources/desktop/maquette.desktop DESTINATION ${data}/applications COMPONENT window)
    install(FILES resources/desktop/maquette.svg DESTINATION ${data}/icons/hicolor/scalable/apps COMPONENT window)
    install(FILES resources/desktop/maquette.xml DESTINATION ${data}/mime/packages COMPONENT window)
endif()
