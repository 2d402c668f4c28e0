// A stand-in for cudart and cuBLAS, so that the real back end can be tested without a GPU.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdlib>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

namespace cuda_double {

// New memory is full of it: as a double it is huge, and as an index it is far out of range.
constexpr int kPoison = 0x7E;

// Which streams run their work as soon as it is queued. The others run only when something waits.
enum class Eager { compute, uploads, downloads, none };

enum class Int8 { right, refused, wrong };

// 24 MiB, or as many as CUDA_DOUBLE_MIB in the environment says.
inline std::size_t usual_memory() {
  const char* text = std::getenv("CUDA_DOUBLE_MIB");
  return (text != nullptr ? std::stoul(text) : 24) << 20;
}

// The defaults are an H100's, but for the memory.
struct Card {
  std::size_t memory = usual_memory();
  int capability = 90;
  bool busy = false;
  bool has_code = true;  // for its architecture
  int multiprocessors = 132;
  int float64_slower = 2;  // than float32
};

// Of an int8 product, as cuBLAS is given it.
struct GemmShape {
  int m;
  int n;
  int k;
  int beta;

  auto operator<=>(const GemmShape&) const = default;  // NOLINT(modernize-use-nullptr)
};

// Tests set the first group and read the second, while no job runs.
struct Control {
  std::vector<Card> cards{Card{}, Card{}};
  int driver_version = CUDART_VERSION;
  Eager eager = Eager::none;
  Int8 int8 = Int8::right;
  std::optional<GemmShape> wrong_shape;  // whose products get one entry wrong
  std::size_t wrong_product = 0;         // counted from 1: it gets every entry wrong
  std::size_t failing_call = 0;          // counted from 1
  std::string ignored_wait;              // a place in the back end's code

  std::size_t calls = 0;
  std::set<std::string> waits;
  std::vector<std::string> violations;  // of the libraries' rules
  std::size_t live_objects = 0;
  std::size_t bytes_uploaded = 0;
  std::size_t bytes_downloaded = 0;
  std::size_t uploads_beside_compute = 0;       // queued while a product was still to be done
  std::map<int, std::size_t> pending_products;  // by card
  std::set<GemmShape> shapes;
  std::size_t int8_products = 0;
  std::size_t syrk_products = 0;
  std::map<int, std::size_t> products;                   // by card
  std::map<int, std::set<std::thread::id>> multipliers;  // the threads that queued those
  double emulated_seconds = 0;                           // of the host's cores
};

Control& control();

// The rest is shared by the double's own files.

// Every call holds it, so the cards' threads take turns.
std::unique_lock<std::recursive_mutex> lock();

cudaError_t start_kernel(cudaStream_t stream, std::function<void()> kernel);
void run_all(cudaStream_t stream);

// False for the call that is to fail.
bool count_call();
void report(const std::string& violation);
void enqueue(cudaStream_t stream, std::function<void()> work);

// Reports unless all the bytes lie in one allocation of the selected card.
bool require_on_card(const void* start, std::size_t bytes, const char* what);
int selected_card();

}  // namespace cuda_double

extern "C" [[gnu::visibility("default")]] cuda_double::Control* cuda_double_control();
extern "C" [[gnu::visibility("default")]] double cuda_double_emulated_seconds();
