# Programs that write source files. They are run by hand, and their output is committed.
add_executable(learn-patterns learn_patterns.cpp)
target_link_libraries(learn-patterns PRIVATE core)
