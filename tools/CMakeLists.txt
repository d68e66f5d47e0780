# Programs that write source files or pictures. They are run by hand, and their output is committed.
add_executable(learn-patterns learn_patterns.cpp)
target_link_libraries(learn-patterns PRIVATE core)
add_executable(picture-scenes EXCLUDE_FROM_ALL picture_scenes.cpp)
target_link_libraries(picture-scenes PRIVATE core)
