# Copy this folder, and build it against an installed Talus:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(talus_examples LANGUAGES C)

if(NOT TARGET talus::talus)
  find_package(talus 0.1 REQUIRED)
endif()

foreach(example controller drag)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE talus::talus)
endforeach()
