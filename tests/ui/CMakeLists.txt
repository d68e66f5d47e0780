if(NOT MAQUETTE_GUI)
    return()
endif()

find_program(XVFB_RUN xvfb-run)
if(XVFB_RUN)
    set(testLauncher ${XVFB_RUN} -a -s "-screen 0 1280x800x24")
else()
    message(WARNING "xvfb-run is not installed, so the window's tests will use your own display.")
endif()

set(CMAKE_CXX_FLAGS_RELEASE "-O0 -DNDEBUG")  # These tests only click and wait.
maquette_add_tests(.)
target_link_libraries(test-ui PRIVATE ui uploaders)
target_precompile_headers(test-ui PRIVATE
    <QAbstractButton> <QApplication> <QLabel> <QListWidget> <QMainWindow> <QMatrix4x4> <QOpenGLWidget> <QTest>
    <QTimer> <QToolBar> ${commonHeaders})
set_target_properties(test-ui PROPERTIES AUTOGEN_ORIGIN_DEPENDS OFF)
add_dependencies(test-ui maquette maquette-gui)

# The tests share one finished project, which each run of CTest makes anew.
get_property(tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${tests} PROPERTIES FIXTURES_REQUIRED ui-project)
add_test(NAME ui/forget_project COMMAND ${CMAKE_COMMAND} -E rm -rf $<TARGET_FILE_DIR:test-ui>/test-ui-project)
set_tests_properties(ui/forget_project PROPERTIES FIXTURES_SETUP ui-project)
