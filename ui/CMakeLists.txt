set(CMAKE_CXX_FLAGS_RELEASE "-O1 -DNDEBUG")  # Widgets gain nothing from more, and compile faster.

maquette_glob(sources *.cpp)
add_library(ui STATIC ${sources})
set_target_properties(ui PROPERTIES AUTOMOC ON AUTOGEN_ORIGIN_DEPENDS OFF)
target_link_libraries(ui PUBLIC core Qt6::OpenGLWidgets PRIVATE ${OpenCvImgproc} ${OpenCvCore})
set_source_files_properties(dialogs/mask_regions.cpp PROPERTIES COMPILE_OPTIONS "-isystem;${OpenCvHeaders}")
target_precompile_headers(ui PRIVATE
    <QApplication> <QBoxLayout> <QLabel> <QMatrix4x4> <QMouseEvent> <QOpenGLExtraFunctions> <QOpenGLWidget>
    <QPainter> <QPointer> <QTimer> <QToolButton> ${commonHeaders})

file(GLOB_RECURSE resources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     ../resources/*.glsl ../resources/*.html ../resources/*.qss ../resources/*.txt ../resources/*.png)
qt_add_resources(ui resources BASE ../resources PREFIX / FILES ${resources})
file(GLOB_RECURSE manual CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ../docs/*.md ../docs/*.png)
qt_add_resources(ui manual BASE .. PREFIX / FILES ${manual})
set_source_files_properties(window/help.cpp PROPERTIES COMPILE_DEFINITIONS MAQUETTE_VERSION="${PROJECT_VERSION}")
