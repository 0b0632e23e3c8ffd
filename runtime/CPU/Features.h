//===- Features.h - What this processor can run ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_RUNTIME_CPU_FEATURES_H
#define CORAL_RUNTIME_CPU_FEATURES_H

#include <string>
#include <string_view>

namespace coral::runtime::cpu {

/// Those of the comma-separated features that this machine lacks, as a list
/// for a message. One that is unknown here counts as lacking.
std::string missingFeatures(std::string_view required);

/// The name that the processor gives itself.
std::string processorName();

} // namespace coral::runtime::cpu

#endif // CORAL_RUNTIME_CPU_FEATURES_H
