add_library(backends STATIC backends.cpp)
target_link_libraries(backends PUBLIC core PRIVATE $<TARGET_NAME_IF_EXISTS:gpu>)
