# This folder also builds by itself, against an installed Cruller.
if(NOT TARGET Cruller::host)
  cmake_minimum_required(VERSION 4.4)
  project(CrullerExamples LANGUAGES CXX)
  find_package(Cruller 0.1 REQUIRED)
endif()

add_executable(volume_pipeline volume_pipeline.cpp)
target_link_libraries(volume_pipeline PRIVATE Cruller::host)
