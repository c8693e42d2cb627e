cmake_minimum_required(VERSION 3.22)
project(replay_job LANGUAGES CXX)

find_package(distributary 0.3 REQUIRED)

add_executable(replay_job replay_job.cpp)
target_link_libraries(replay_job PRIVATE distributary::distributary)
