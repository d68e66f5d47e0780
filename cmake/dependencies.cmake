# Every library found here is named in installer/bootstrap.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(TBB REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(utf8cpp REQUIRED)
pkg_check_modules(Codecs REQUIRED IMPORTED_TARGET libjpeg libpng libexif libxxhash libzstd)
# Only their headers are needed here: they are loaded when a capture first needs them.
pkg_check_modules(LoadedLater REQUIRED libtiff-4 libwebp libheif libraw_r proj)

if(MAQUETTE_GUI)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets OpenGLWidgets)
endif()
if(MAQUETTE_TESTS)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
endif()
