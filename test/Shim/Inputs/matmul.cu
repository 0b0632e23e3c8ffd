// Multiplies matrices with pitched rows, a tile at a time.
#include "expect.h"

#include <vector>

struct Matrix {
  double *data;
  size_t pitch;
  int rows, columns;

  __device__ double &at(int row, int column) const {
    return data[row * (pitch / sizeof(double)) + column];
  }
  __device__ bool has(int row, int column) const { return row < rows && column < columns; }
};

template <int tile>
__global__ void multiply(Matrix a, Matrix b, Matrix c) {
  __shared__ double left[tile][tile], right[tile][tile];
  int x = threadIdx.x, y = threadIdx.y;
  int row = blockIdx.y * tile + y, column = blockIdx.x * tile + x;
  double sum = 0;
  for (int k = 0; k < a.columns; k += tile) {
    left[y][x] = a.has(row, k + x) ? a.at(row, k + x) : 0;
    right[y][x] = b.has(k + y, column) ? b.at(k + y, column) : 0;
    __syncthreads();
    for (int i = 0; i < tile; ++i)
      sum += left[y][i] * right[i][x];
    __syncthreads();
  }
  if (c.has(row, column))
    c.at(row, column) = sum;
}

static Matrix upload(const std::vector<double> &values, int rows, int columns) {
  Matrix matrix{nullptr, 0, rows, columns};
  size_t width = columns * sizeof(double);
  OK(cudaMallocPitch(&matrix.data, &matrix.pitch, width, rows));
  OK(cudaMemcpy2D(matrix.data, matrix.pitch, values.data(), width, width, rows,
                  cudaMemcpyHostToDevice));
  return matrix;
}

int main() {
  const int m = 37, n = 45, k = 50;
  std::vector<double> a(m * k), b(k * n), c(m * n);
  for (int i = 0; i < m * k; ++i)
    a[i] = i % 13 - 6;
  for (int i = 0; i < k * n; ++i)
    b[i] = i % 17 * 0.25;
  Matrix product = upload(c, m, n);
  multiply<16><<<dim3(3, 3), dim3(16, 16)>>>(upload(a, m, k), upload(b, k, n), product);
  OK(cudaGetLastError());
  OK(cudaMemcpy2D(c.data(), n * sizeof(double), product.data, product.pitch, n * sizeof(double), m,
                  cudaMemcpyDeviceToHost));
  for (int row = 0; row < m; ++row)
    for (int column = 0; column < n; ++column) {
      double wanted = 0;
      for (int i = 0; i < k; ++i)
        wanted += a[row * k + i] * b[i * n + column];
      EXPECT(c[row * n + column], wanted);
    }
  std::puts("passed");
}
