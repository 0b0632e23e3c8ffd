// How the programs here check a value or a call. Each prints "passed" at its
// end.
#pragma once

#include <cstdio>
#include <cstdlib>

#define EXPECT(got, wanted) expectEqual(#got, __LINE__, (got), (wanted))
#define OK(call) EXPECT(call, 0)

template <typename T, typename U>
void expectEqual(const char *what, int line, T got, U wanted) {
  if (got == T(wanted))
    return;
  std::fprintf(stderr, "line %d: %s is %.17g, not %.17g\n", line, what,
               double(got), double(wanted));
  std::exit(1);
}
