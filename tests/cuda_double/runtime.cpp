// cudart: cards, memory, streams and events.
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <deque>
#include <map>
#include <memory>

#include "control.hpp"

thread_local const char* place_of_wait = "";

namespace {

struct Queue {
  int card;
  bool eager;
  std::deque<std::function<void()>> work;
  std::size_t queued = 0;
  std::size_t done = 0;
};

// A place in a queue.
struct Mark {
  std::shared_ptr<Queue> queue;
  std::size_t position = 0;

  [[nodiscard]] bool reached() const { return !queue || queue->done >= position; }

  void reach() const {
    while (!reached()) {
      const std::function<void()> next = std::move(queue->work.front());
      queue->work.pop_front();
      next();
      ++queue->done;
    }
  }
};

constexpr int kPinned = -1;

struct Allocation {
  int card;  // or kPinned
  std::size_t size;
};

thread_local int selected = 0;
std::map<const std::byte*, Allocation, std::greater<>> allocations;
std::set<std::shared_ptr<Queue>> queues;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

struct CUstream_st {
  std::shared_ptr<Queue> queue;
};

struct CUevent_st {
  int card;
  Mark mark;
  std::shared_ptr<std::chrono::steady_clock::time_point> time;
};

namespace cuda_double {
namespace {

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

// For what a card would do.
void emulated(const std::function<void()>& work) {
  const double start = thread_seconds();
  work();
  control().emulated_seconds += thread_seconds() - start;
}

void add_to_queue(cudaStream_t stream, std::function<void()> work) {
  Queue& queue = *stream->queue;
  if (queue.card != selected) report("queued work for a card that is not selected");
  queue.work.push_back(std::move(work));
  ++queue.queued;
  if (queue.eager) run_all(stream);
}

bool is_within(const void* start, std::size_t bytes, int card) {
  const auto* first = static_cast<const std::byte*>(start);
  const auto below = allocations.lower_bound(first);
  return below != allocations.end() && below->second.card == card &&
         first + bytes <= below->first + below->second.size;
}

std::size_t free_on_card() {
  std::size_t free = control().cards[selected].memory;
  for (const auto& [start, allocation] : allocations) {
    if (allocation.card == selected) free -= allocation.size;
  }
  return free;
}

cudaError_t allocate(void** pointer, std::size_t size, int card) {
  if (!count_call() || (card != kPinned && size > free_on_card())) return cudaErrorMemoryAllocation;
  if (posix_memalign(pointer, 256, size) != 0) return cudaErrorMemoryAllocation;
  emulated([&] { std::memset(*pointer, kPoison, size); });
  allocations[static_cast<std::byte*>(*pointer)] = {card, size};
  ++control().live_objects;
  return cudaSuccess;
}

cudaError_t release(void* pointer, bool pinned) {
  const auto found = allocations.find(static_cast<std::byte*>(pointer));
  if (found == allocations.end() || (found->second.card == kPinned) != pinned) {
    report("freed memory of the wrong kind");
    return cudaErrorInvalidValue;
  }
  for (const auto& queue : queues) {
    const Mark end{queue, queue->queued};
    if (queue->card != (pinned ? selected : found->second.card) || end.reached()) continue;
    report("freed memory while its card had work queued");
    end.reach();
  }
  allocations.erase(found);
  std::free(pointer);
  --control().live_objects;
  return cudaSuccess;
}

bool is_honoured(const char* place) {
  control().waits.insert(place);
  return place != control().ignored_wait;
}

template <typename Object>
cudaError_t create(Object** handle, Object object) {
  if (!count_call()) return cudaErrorUnknown;
  *handle = new Object(std::move(object));
  ++control().live_objects;
  return cudaSuccess;
}

template <typename Object>
cudaError_t destroy(Object* handle) {
  delete handle;
  --control().live_objects;
  return cudaSuccess;
}

}  // namespace

Control& control() {
  static Control state;
  return state;
}

bool count_call() { return ++control().calls != control().failing_call; }

void report(const std::string& violation) { control().violations.push_back(violation); }

int selected_card() { return selected; }

bool require_on_card(const void* start, std::size_t bytes, const char* what) {
  const bool holds = is_within(start, bytes, selected);
  if (!holds) report(std::string(what) + " is not within memory of the selected card");
  return holds;
}

std::unique_lock<std::recursive_mutex> lock() {
  static std::recursive_mutex mutex;
  return std::unique_lock(mutex);
}

void enqueue(cudaStream_t stream, std::function<void()> work) {
  add_to_queue(stream, [own = std::move(work)] { emulated(own); });
}

cudaError_t start_kernel(cudaStream_t stream, std::function<void()> kernel) {
  const auto held = lock();
  if (!control().cards[selected].has_code) return cudaErrorNoKernelImageForDevice;
  if (!count_call()) return cudaErrorLaunchFailure;
  enqueue(stream, std::move(kernel));
  return cudaSuccess;
}

void run_all(cudaStream_t stream) {
  const auto held = lock();
  Mark{stream->queue, stream->queue->queued}.reach();
}

}  // namespace cuda_double

using namespace cuda_double;

Control* cuda_double_control() { return &control(); }

double cuda_double_emulated_seconds() { return control().emulated_seconds; }

cudaError_t cudaDriverGetVersion(int* version) {
  *version = control().driver_version;
  return cudaSuccess;
}

// Like the real one, it leaves the count unwritten when it fails.
cudaError_t cudaGetDeviceCount(int* count) {
  const auto held = lock();
  if (control().driver_version < CUDART_VERSION) return cudaErrorInsufficientDriver;
  if (control().cards.empty()) return cudaErrorNoDevice;
  if (!count_call()) return cudaErrorUnknown;
  *count = static_cast<int>(control().cards.size());
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int card) {
  const auto held = lock();
  if (!count_call()) return cudaErrorUnknown;
  ("Test double " + std::to_string(card)).copy(properties->name, sizeof properties->name - 1);
  properties->major = control().cards.at(card).capability / 10;
  properties->minor = control().cards.at(card).capability % 10;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int number) {
  const auto held = lock();
  if (!count_call()) return cudaErrorUnknown;
  const Card& card = control().cards.at(number);
  *value = std::map<cudaDeviceAttr, int>{{cudaDevAttrClockRate, 1980000},
                                         {cudaDevAttrMultiProcessorCount, card.multiprocessors},
                                         {cudaDevAttrSingleToDoublePrecisionPerfRatio,
                                          card.float64_slower}}
               .at(attribute);
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int card) {
  const auto held = lock();
  if (control().cards.at(card).busy) return cudaErrorDevicesUnavailable;
  selected = card;
  return cudaSuccess;
}

cudaError_t cudaGetLastError() { return cudaSuccess; }

const char* cudaGetErrorString(cudaError_t error) {
  if (error == cudaErrorDevicesUnavailable) return "the device is busy";
  return error == cudaErrorMemoryAllocation ? "out of memory" : "an injected error";
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  const auto held = lock();
  if (!count_call()) return cudaErrorUnknown;
  *free = free_on_card();
  *total = control().cards[selected].memory;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** pointer, std::size_t size) {
  const auto held = lock();
  return allocate(pointer, size, selected);
}

cudaError_t cudaMallocHost(void** pointer, std::size_t size) {
  const auto held = lock();
  return allocate(pointer, size, kPinned);
}

cudaError_t cudaFree(void* pointer) {
  const auto held = lock();
  return release(pointer, false);
}

cudaError_t cudaFreeHost(void* pointer) {
  const auto held = lock();
  return release(pointer, true);
}

// A card's streams are taken to be made in the order of Eager.
cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  const auto held = lock();
  int earlier = 0;
  for (const auto& queue : queues) earlier += queue->card == selected ? 1 : 0;
  const auto queue =
      std::make_shared<Queue>(Queue{selected, control().eager == Eager{earlier % 3}, {}});
  const cudaError_t status = create(stream, {queue});
  if (status == cudaSuccess) queues.insert(queue);
  return status;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const auto held = lock();
  run_all(stream);
  queues.erase(stream->queue);
  return destroy(stream);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const auto held = lock();
  if (stream != nullptr && is_honoured(place_of_wait)) run_all(stream);
  return cudaSuccess;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  const auto held = lock();
  return create(event, {selected, {}, {}});
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  const auto held = lock();
  return destroy(event);
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const auto held = lock();
  if (!count_call()) return cudaErrorUnknown;
  if (event->card != stream->queue->card) report("recorded an event on another card's stream");
  event->time = std::make_shared<std::chrono::steady_clock::time_point>();
  add_to_queue(stream, [time = event->time] { *time = std::chrono::steady_clock::now(); });
  event->mark = {stream->queue, stream->queue->queued};
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const auto held = lock();
  if (!count_call()) return cudaErrorUnknown;
  if (is_honoured(place_of_wait)) event->mark.reach();
  return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  const auto held = lock();
  if (!count_call()) return cudaErrorUnknown;
  if (is_honoured(place_of_wait)) {
    add_to_queue(stream, [mark = event->mark] { mark.reach(); });
  }
  return cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  const auto held = lock();
  if (!count_call()) return cudaErrorUnknown;
  if (!start->mark.reached() || !end->mark.reached()) return cudaErrorNotReady;
  *milliseconds = std::chrono::duration<float, std::milli>(*end->time - *start->time).count();
  return cudaSuccess;
}

cudaError_t cudaMemcpy2DAsync(void* target, std::size_t target_pitch, const void* source,
                              std::size_t source_pitch, std::size_t width, std::size_t height,
                              cudaMemcpyKind kind, cudaStream_t stream) {
  const auto held = lock();
  if (!count_call()) return cudaErrorUnknown;
  const bool uploads = kind == cudaMemcpyHostToDevice;
  const bool downloads = kind == cudaMemcpyDeviceToHost;
  if (width > std::min(source_pitch, target_pitch) ||
      !is_within(source, (height - 1) * source_pitch + width, uploads ? kPinned : selected) ||
      !is_within(target, (height - 1) * target_pitch + width, downloads ? kPinned : selected)) {
    report("a copy is not within pinned memory or that of the selected card");
    return cudaErrorInvalidValue;
  }
  control().bytes_uploaded += uploads ? width * height : 0;
  control().bytes_downloaded += downloads ? width * height : 0;
  if (uploads && control().pending_products[selected] > 0) ++control().uploads_beside_compute;
  enqueue(stream, [=] {
    for (std::size_t row = 0; row < height; ++row) {
      std::memcpy(static_cast<std::byte*>(target) + row * target_pitch,
                  static_cast<const std::byte*>(source) + row * source_pitch, width);
    }
  });
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* target, const void* source, std::size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return cudaMemcpy2DAsync(target, size, source, size, size, 1, kind, stream);
}

cudaError_t cudaMemsetAsync(void* target, int value, std::size_t size, cudaStream_t stream) {
  const auto held = lock();
  if (!count_call()) return cudaErrorUnknown;
  if (!require_on_card(target, size, "a cleared range")) return cudaErrorInvalidValue;
  enqueue(stream, [=] { std::memset(target, value, size); });
  return cudaSuccess;
}

// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
