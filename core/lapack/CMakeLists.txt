find_package(LAPACK REQUIRED)

add_library(bedgram-lapack MODULE linked.cpp)
target_compile_features(bedgram-lapack PRIVATE cxx_std_20)
target_include_directories(bedgram-lapack PRIVATE ../src)
target_link_libraries(bedgram-lapack PRIVATE LAPACK::LAPACK)
set_target_properties(bedgram-lapack PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}"
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS bedgram-lapack DESTINATION lib/bedgram)

add_dependencies(bedgram_files bedgram-lapack)
