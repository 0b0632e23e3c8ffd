// Calls the product of matmul.mlir, and compares each element with the host's.
//
//   matmul [M N K]      CORAL_DEVICE chooses the device

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// MLIR's descriptor of a memref<?x?xf64>.
typedef struct {
  double *allocated, *data;
  int64_t offset, sizes[2], strides[2];
} Matrix;

void _mlir_ciface_product(Matrix *a, Matrix *b, Matrix *c);

// Small multiples of 1/8, so that every sum is exact however it is rounded.
static Matrix makeMatrix(int64_t rows, int64_t columns, unsigned seed) {
  double *data = malloc(rows * columns * sizeof *data);
  if (!data) {
    perror("matmul");
    exit(1);
  }
  srand(seed);
  for (int64_t i = 0; i < rows * columns; ++i)
    data[i] = (rand() % 201 - 100) / 8.0;
  return (Matrix){data, data, 0, {rows, columns}, {columns, 1}};
}

int main(int argc, char **argv) {
  int m = 37, n = 45, k = 29;
  if (argc == 4)
    m = atoi(argv[1]), n = atoi(argv[2]), k = atoi(argv[3]);
  if ((argc != 1 && argc != 4) || m < 1 || n < 1 || k < 1) {
    fputs("usage: matmul [M N K]\n", stderr);
    return 2;
  }
  Matrix a = makeMatrix(m, k, 1), b = makeMatrix(k, n, 2);
  Matrix c = makeMatrix(m, n, 3), expected = makeMatrix(m, n, 3);
  _mlir_ciface_product(&a, &b, &c);

  long wrong = 0;
  for (long i = 0; i < m; ++i) {
    for (long step = 0; step < k; ++step)
      for (long j = 0; j < n; ++j)
        expected.data[i * n + j] += a.data[i * k + step] * b.data[step * n + j];
    for (long j = 0; j < n; ++j)
      wrong += c.data[i * n + j] != expected.data[i * n + j];
  }
  printf("%d x %d x %d: %ld of %ld elements are wrong\n", m, n, k, wrong,
         (long)m * n);
  return wrong != 0;
}
