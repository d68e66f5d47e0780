# OpenCV is the reference for the classic features. The product does not use it, so it is optional.
find_path(OPENCV_HEADERS opencv2/features2d.hpp PATH_SUFFIXES opencv4)
find_library(OPENCV_FEATURES opencv_features2d)
if(OPENCV_HEADERS AND OPENCV_FEATURES)
    maquette_add_tests(.)
    target_include_directories(test-reference_features SYSTEM PRIVATE ${OPENCV_HEADERS})
    target_link_libraries(test-reference_features PRIVATE ${OPENCV_FEATURES} opencv_imgproc opencv_core)
endif()
