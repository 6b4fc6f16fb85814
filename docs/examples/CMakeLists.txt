cmake_minimum_required(VERSION 3.16)
project(smooth C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(CLPLACE REQUIRED IMPORTED_TARGET clplace)
add_executable(smooth smooth.c)
target_link_libraries(smooth PRIVATE PkgConfig::CLPLACE)
