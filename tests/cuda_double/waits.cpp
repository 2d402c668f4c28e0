// Compiled as one file with the back end's sources, and before them, so that the double knows each
// wait by its file and line.
#include <cuda_runtime_api.h>

extern thread_local const char* place_of_wait;

#define BEDGRAM_QUOTED(words) #words
#define BEDGRAM_AT(line) (place_of_wait = __FILE__ ":" BEDGRAM_QUOTED(line))
#define cudaStreamSynchronize(...) (BEDGRAM_AT(__LINE__), cudaStreamSynchronize(__VA_ARGS__))
#define cudaEventSynchronize(...) (BEDGRAM_AT(__LINE__), cudaEventSynchronize(__VA_ARGS__))
#define cudaStreamWaitEvent(...) (BEDGRAM_AT(__LINE__), cudaStreamWaitEvent(__VA_ARGS__))
