cmake_minimum_required(VERSION 3.20...4.0)
project(combitree LANGUAGES CXX)

option(COMBITREE_PYTHON "Build the Python extension" ON)
option(COMBITREE_TESTS "Build the C++ tests" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

if(COMBITREE_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
endif()
find_package(Threads REQUIRED)
include(cmake/VendorEigen.cmake)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS cpp/core/*.cpp)
add_library(combitree_core STATIC ${core_sources})
target_include_directories(combitree_core PUBLIC cpp/core)
target_include_directories(combitree_core SYSTEM PUBLIC ${EIGEN_DIR})
target_compile_definitions(combitree_core PUBLIC EIGEN_MPL2_ONLY EIGEN_DONT_PARALLELIZE)
target_link_libraries(combitree_core PUBLIC Threads::Threads)
if(MSVC)
  target_compile_options(combitree_core PUBLIC /fp:precise /bigobj /utf-8)
  target_compile_definitions(combitree_core PUBLIC NOMINMAX)
else()
  # Without contraction the baseline and AVX2 paths round alike. The other two flags change no
  # value: they let loops with comparisons and square roots run in vector lanes.
  target_compile_options(combitree_core PUBLIC
    -Wall -Wextra -ffp-contract=off -fno-trapping-math -fno-math-errno)
endif()

if(COMBITREE_PYTHON)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
  pybind11_add_module(_core NO_EXTRAS ${binding_sources})
  target_link_libraries(_core PRIVATE combitree_core)
  install(TARGETS _core LIBRARY DESTINATION combitree)
endif()

if(COMBITREE_TESTS)
  enable_testing()
  add_subdirectory(cpp/tests)
endif()

add_executable(histogram_pass EXCLUDE_FROM_ALL bench/histogram_pass.cpp)
target_link_libraries(histogram_pass PRIVATE combitree_core)
