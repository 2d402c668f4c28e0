find_package(CLI11 REQUIRED)

add_executable(bedgram-bench bench.cpp peaks.cpp)
target_include_directories(bedgram-bench PRIVATE "${PROJECT_SOURCE_DIR}/core/src")
target_link_libraries(bedgram-bench PRIVATE bedgram_batch CLI11::CLI11)
