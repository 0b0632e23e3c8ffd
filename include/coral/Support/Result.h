//===- Result.h - Errors as values, without LLVM --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_SUPPORT_RESULT_H
#define CORAL_SUPPORT_RESULT_H

#include <optional>
#include <string>
#include <utility>
#include <variant>

namespace coral {

/// Whose fault a failure is. The values are the tools' exit statuses.
enum class FailureKind { Input = 1, Usage = 2, Device = 3 };

struct Failure {
  FailureKind kind = FailureKind::Input;
  /// Names the place and the cause, and says what to do. No final newline.
  std::string message;
};

inline Failure inputFailure(std::string message) {
  return {FailureKind::Input, std::move(message)};
}
inline Failure usageFailure(std::string message) {
  return {FailureKind::Usage, std::move(message)};
}
inline Failure deviceFailure(std::string message) {
  return {FailureKind::Device, std::move(message)};
}

/// A value, or the reason why there is none. True on success.
template <typename T>
class [[nodiscard]] Result {
public:
  template <typename U = T>
    requires std::is_convertible_v<U &&, T>
  Result(U &&value) : state(std::in_place_index<0>, std::forward<U>(value)) {}
  Result(Failure failure) : state(std::in_place_index<1>, std::move(failure)) {}

  explicit operator bool() const { return state.index() == 0; }
  T &operator*() { return std::get<0>(state); }
  const T &operator*() const { return std::get<0>(state); }
  T *operator->() { return &**this; }
  const T *operator->() const { return &**this; }
  const Failure &failure() const { return std::get<1>(state); }

private:
  std::variant<T, Failure> state;
};

/// The result of an action that has no value. `return {};` is success.
class [[nodiscard]] Status {
public:
  Status() = default;
  Status(Failure failure) : state(std::move(failure)) {}

  explicit operator bool() const { return !state; }
  const Failure &failure() const { return *state; }

private:
  std::optional<Failure> state;
};

} // namespace coral

/// Returns the failure of a Status or a Result from the enclosing function.
#define CORAL_TRY(expression)                                                  \
  do {                                                                         \
    if (auto &&coralOutcome = (expression); !coralOutcome)                     \
      return coralOutcome.failure();                                           \
  } while (false)

#endif // CORAL_SUPPORT_RESULT_H
