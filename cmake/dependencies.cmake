# Every library found here is named in installer/bootstrap.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(TBB REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(utf8cpp REQUIRED)
find_package(meshoptimizer REQUIRED)
find_library(TinyExr_LIBRARY tinyexr REQUIRED)
find_path(GeoTiff_INCLUDE_DIR geotiff/geotiff.h REQUIRED) # Loaded at run time, like those below.
pkg_check_modules(Codecs REQUIRED IMPORTED_TARGET libjpeg libpng libexif libxxhash libzstd zlib)
pkg_check_modules(Tools REQUIRED IMPORTED_TARGET apriltag libzip)
# Linked without their compiler flags, with which LibRaw would turn OpenMP on.
pkg_check_modules(Formats REQUIRED lcms2 libwebp libraw_r pugixml tinygltf)
# Only the whole of OpenCV comes with a CMake package.
find_path(OpenCvHeaders opencv2/core.hpp PATH_SUFFIXES opencv4 REQUIRED)
find_library(OpenCvCore opencv_core REQUIRED)
# Debian's builds of these bring in GPL code, so only their headers are used here, and they are loaded at run time.
pkg_check_modules(LoadedLater REQUIRED libtiff-4 libheif proj)

if(MAQUETTE_GUI)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets OpenGLWidgets)
    find_library(OpenCvImgproc opencv_imgproc REQUIRED)
endif()
if(MAQUETTE_TESTS)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
endif()
