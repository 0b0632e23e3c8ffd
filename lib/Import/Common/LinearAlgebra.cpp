//===- LinearAlgebra.cpp - Built-ins on vectors and matrices --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Import/Common/Emitter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace coral;
using namespace mlir;
using arith::CmpFPredicate;

/// The vector whose component `i` is `component(i)`.
static Scalars generate(size_t size, function_ref<Value(size_t)> component) {
  Scalars result;
  for (size_t i = 0; i < size; ++i)
    result.push_back(component(i));
  return result;
}

Value Emitter::dot(ScalarsRef x, ScalarsRef y) {
  Value sum = mul(x[0], y[0]);
  for (size_t i = 1; i < x.size(); ++i)
    sum = add(sum, mul(x[i], y[i]));
  return sum;
}

Scalars Emitter::scale(ScalarsRef x, Value factor) {
  return generate(x.size(), [&](size_t i) { return mul(x[i], factor); });
}

Scalars Emitter::cross(ScalarsRef x, ScalarsRef y) {
  return generate(3, [&](size_t i) {
    size_t j = (i + 1) % 3, k = (i + 2) % 3;
    Value forward = mul(x[j], y[k]);
    return sub(forward, mul(x[k], y[j]));
  });
}

Value Emitter::length(ScalarsRef x) {
  return x.size() == 1 ? abs(x[0]) : sqrt(dot(x, x));
}

Value Emitter::distance(ScalarsRef x, ScalarsRef y) {
  return length(generate(x.size(), [&](size_t i) { return sub(x[i], y[i]); }));
}

Scalars Emitter::normalize(ScalarsRef x) {
  Value norm = length(x);
  return generate(x.size(), [&](size_t i) { return div(x[i], norm); });
}

Scalars Emitter::faceForward(ScalarsRef normal, ScalarsRef incident,
                             ScalarsRef reference) {
  Value cosine = dot(incident, reference);
  Value facing =
      create<arith::CmpFOp>(CmpFPredicate::OLT, cosine, zero(cosine.getType()));
  return generate(normal.size(), [&](size_t i) {
    return select(facing, normal[i], negate(normal[i]));
  });
}

Scalars Emitter::reflect(ScalarsRef incident, ScalarsRef normal) {
  Value cosine = dot(normal, incident);
  Value twice = mul(floatConstant(cosine.getType(), 2), cosine);
  return generate(normal.size(), [&](size_t i) {
    return sub(incident[i], mul(twice, normal[i]));
  });
}

Scalars Emitter::refract(ScalarsRef incident, ScalarsRef normal, Value eta) {
  Value origin = zero(eta.getType()), one = floatConstant(eta.getType(), 1);
  Value cosine = dot(normal, incident);
  Value sineSquared = sub(one, mul(cosine, cosine));
  Value k = sub(one, mul(mul(eta, eta), sineSquared));
  Value reflected = create<arith::CmpFOp>(CmpFPredicate::OLT, k, origin);
  Value root = sqrt(k);
  Value along = add(mul(eta, cosine), root);
  return generate(normal.size(), [&](size_t i) {
    Value bent = mul(eta, incident[i]);
    return select(reflected, origin, sub(bent, mul(along, normal[i])));
  });
}

Scalars Emitter::transpose(ScalarsRef matrix, unsigned rows) {
  size_t columns = matrix.size() / rows;
  return generate(matrix.size(), [&](size_t i) {
    return matrix[i % columns * rows + i / columns];
  });
}

Scalars Emitter::matrixProduct(ScalarsRef x, ScalarsRef y, unsigned inner) {
  size_t rows = x.size() / inner, columns = y.size() / inner;
  Scalars byRow = transpose(x, rows);
  return generate(rows * columns, [&](size_t i) {
    return dot(ScalarsRef(byRow).slice(i % rows * inner, inner),
               y.slice(i / rows * inner, inner));
  });
}

namespace {

/// The minors of a square matrix, by Laplace expansion. Each is emitted once.
class Minors {
public:
  Minors(Emitter &emitter, ScalarsRef matrix)
      : order(std::lround(std::sqrt(matrix.size()))), all((1u << order) - 1),
        emitter(emitter), matrix(matrix) {}

  /// The determinant of the rows and columns whose bits are set.
  Value get(unsigned rows, unsigned columns);

  const unsigned order;
  const unsigned all;

private:
  Emitter &emitter;
  ScalarsRef matrix;
  llvm::SmallDenseMap<std::pair<unsigned, unsigned>, Value> known;
};

} // namespace

Value Minors::get(unsigned rows, unsigned columns) {
  ScalarsRef column = matrix.slice(std::countr_zero(columns) * order, order);
  if (std::has_single_bit(rows))
    return column[std::countr_zero(rows)];
  if (Value minor = known.lookup({rows, columns}))
    return minor;
  Value sum;
  bool negative = false;
  for (unsigned row = 0; row < order; ++row) {
    if (!(rows >> row & 1))
      continue;
    Value rest = get(rows & ~(1u << row), columns & (columns - 1));
    Value term = emitter.mul(column[row], rest);
    if (sum)
      term = negative ? emitter.sub(sum, term) : emitter.add(sum, term);
    sum = term;
    negative = !negative;
  }
  return known[{rows, columns}] = sum;
}

Value Emitter::determinant(ScalarsRef matrix) {
  Minors minors(*this, matrix);
  return minors.get(minors.all, minors.all);
}

Scalars Emitter::inverse(ScalarsRef matrix) {
  Minors minors(*this, matrix);
  Value whole = minors.get(minors.all, minors.all);
  return generate(matrix.size(), [&](size_t i) {
    unsigned row = i % minors.order, column = i / minors.order;
    Value minor =
        minors.get(minors.all & ~(1u << column), minors.all & ~(1u << row));
    return div((row + column) % 2 ? negate(minor) : minor, whole);
  });
}
