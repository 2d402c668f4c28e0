// cuBLAS: naive products that refuse whatever the real int8 tensor-core path may refuse.
#include <cublas_v2.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <type_traits>

#include "control.hpp"

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

struct cublasContext {
  int card;
  cudaStream_t stream = nullptr;
};

namespace {

using namespace cuda_double;

// C = A' B + beta C, column-major.
template <typename Value, typename Sum>
struct Product {
  std::size_t m;
  std::size_t n;
  std::size_t k;
  const Value* a;
  std::size_t lda;
  const Value* b;
  std::size_t ldb;
  Sum beta;
  Sum* c;
  std::size_t ldc;
  bool upper_only = false;
  Sum fault = 0;  // of every entry
  Sum fault_of_one = 0;

  using Wide = std::conditional_t<std::is_integral_v<Sum>, std::int64_t, double>;

  // A piece of int8 cannot overflow an int32, in which the compiler sums many at once.
  [[nodiscard]] Wide add_products(Wide total, std::size_t row, std::size_t column) const {
    const Value* const right = b + column * ldb;
    if (std::is_integral_v<Sum>) {
      constexpr std::size_t kPiece = 65536;
      for (std::size_t first = 0; first < k; first += kPiece) {
        total += std::inner_product(right + first, right + std::min(k, first + kPiece),
                                    a + row * lda + first, Sum{0});
      }
      return total;
    }
    for (std::size_t at = 0; at < k; ++at) total += a[row * lda + at] * right[at];
    return total;
  }

  void compute() const {
    for (std::size_t column = 0; column < n; ++column) {
      for (std::size_t row = 0; row < (upper_only ? column + 1 : m); ++row) {
        Sum& entry = c[column * ldc + row];
        const Wide total = add_products(beta == 0 ? fault : entry + fault, row, column);
        entry = static_cast<Sum>(total);
        if (std::is_integral_v<Sum> && entry != total) report("an int32 sum overflowed");
      }
    }
    c[n / 2 * ldc + m / 3] += fault_of_one;
  }

  cublasStatus_t submit(cublasHandle_t handle, Sum alpha) const {
    if (!count_call()) return CUBLAS_STATUS_EXECUTION_FAILED;
    if (handle->card != selected_card() || alpha != 1 || (beta != 0 && beta != 1) || lda < k ||
        ldb < k || ldc < m || m * n * k == 0) {
      report("a product has bad arguments");
      return CUBLAS_STATUS_INVALID_VALUE;
    }
    if (!require_on_card(a, ((m - 1) * lda + k) * sizeof(Value), "A") ||
        !require_on_card(b, ((n - 1) * ldb + k) * sizeof(Value), "B") ||
        !require_on_card(c, ((n - 1) * ldc + m) * sizeof(Sum), "C")) {
      return CUBLAS_STATUS_INVALID_VALUE;
    }
    ++control().products[handle->card];
    control().multipliers[handle->card].insert(std::this_thread::get_id());
    ++control().pending_products[handle->card];
    enqueue(handle->stream, [product = *this, card = handle->card] {
      product.compute();
      --control().pending_products[card];
    });
    return CUBLAS_STATUS_SUCCESS;
  }
};

bool suits_tensor_cores(std::initializer_list<const void*> pointers,
                        std::initializer_list<int> lengths, int longest_side) {
  bool suits = longest_side <= 65536;
  for (const void* pointer : pointers) {
    suits = suits && reinterpret_cast<std::uintptr_t>(pointer) % 16 == 0;
  }
  for (const int length : lengths) suits = suits && length % 16 == 0;
  return suits;
}

cublasStatus_t unsupported(const char* what) {
  report(what);
  return CUBLAS_STATUS_NOT_SUPPORTED;
}

std::size_t size(int value) { return static_cast<std::size_t>(value); }

}  // namespace

cublasStatus_t cublasCreate(cublasHandle_t* handle) {
  const auto held = lock();
  if (!count_call()) return CUBLAS_STATUS_NOT_INITIALIZED;
  *handle = new cublasContext{selected_card()};
  ++control().live_objects;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  const auto held = lock();
  delete handle;
  --control().live_objects;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream) {
  const auto held = lock();
  if (!count_call()) return CUBLAS_STATUS_NOT_INITIALIZED;
  handle->stream = stream;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetVersion(cublasHandle_t /*handle*/, int* version) {
  *version = 130102;
  return CUBLAS_STATUS_SUCCESS;
}

const char* cublasGetStatusString(cublasStatus_t /*status*/) { return "an injected error"; }

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op,
                            int m, int n, int k, const void* alpha, const void* a,
                            cudaDataType a_type, int lda, const void* b, cudaDataType b_type,
                            int ldb, const void* beta, void* c, cudaDataType c_type, int ldc,
                            cublasComputeType_t compute, cublasGemmAlgo_t /*algorithm*/) {
  const auto held = lock();
  if (control().int8 == Int8::refused) return CUBLAS_STATUS_NOT_SUPPORTED;
  if (a_op != CUBLAS_OP_T || b_op != CUBLAS_OP_N || a_type != CUDA_R_8I || b_type != CUDA_R_8I ||
      c_type != CUDA_R_32I || compute != CUBLAS_COMPUTE_32I ||
      !suits_tensor_cores({a, b, c}, {m, k, lda, ldb, ldc}, std::max(m, n))) {
    return unsupported("an int8 product breaks the tensor cores' contract");
  }
  const GemmShape shape{m, n, k, *static_cast<const std::int32_t*>(beta)};
  control().shapes.insert(shape);
  const bool wrong =
      ++control().int8_products == control().wrong_product || control().int8 == Int8::wrong;
  const Product<std::int8_t, std::int32_t> product{size(m),
                                                   size(n),
                                                   size(k),
                                                   static_cast<const std::int8_t*>(a),
                                                   size(lda),
                                                   static_cast<const std::int8_t*>(b),
                                                   size(ldb),
                                                   *static_cast<const std::int32_t*>(beta),
                                                   static_cast<std::int32_t*>(c),
                                                   size(ldc),
                                                   false,
                                                   wrong ? 1 : 0,
                                                   control().wrong_shape == shape ? 1 : 0};
  return product.submit(handle, *static_cast<const std::int32_t*>(alpha));
}

cublasStatus_t cublasDgemm(cublasHandle_t handle, cublasOperation_t a_op, cublasOperation_t b_op,
                           int m, int n, int k, const double* alpha, const double* a, int lda,
                           const double* b, int ldb, const double* beta, double* c, int ldc) {
  const auto held = lock();
  if (a_op != CUBLAS_OP_T || b_op != CUBLAS_OP_N) return unsupported("the double has only A'B");
  const Product<double, double> product{size(m), size(n),   size(k), a, size(lda),
                                        b,       size(ldb), *beta,   c, size(ldc)};
  return product.submit(handle, *alpha);
}

cublasStatus_t cublasDsyrk(cublasHandle_t handle, cublasFillMode_t part, cublasOperation_t op,
                           int n, int k, const double* alpha, const double* a, int lda,
                           const double* beta, double* c, int ldc) {
  const auto held = lock();
  if (part != CUBLAS_FILL_MODE_UPPER || op != CUBLAS_OP_T) {
    return unsupported("the double has only the upper half of A'A");
  }
  ++control().syrk_products;
  const Product<double, double> product{size(n),   size(n), size(k), a,         size(lda), a,
                                        size(lda), *beta,   c,       size(ldc), true};
  return product.submit(handle, *alpha);
}

// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
