# Against an installed bedgram: cmake -S examples -B build/examples -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.20)
project(bedgram_examples LANGUAGES C)

find_package(bedgram REQUIRED)
add_executable(scores scores.c)
target_link_libraries(scores PRIVATE bedgram::bedgram)
