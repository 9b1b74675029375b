cmake_minimum_required(VERSION 3.16)
project(query CXX)

find_package(madrigal 1.0 REQUIRED)
add_executable(query query.cc)
target_link_libraries(query madrigal::madrigal)
