//===- CompileMethods.h - The methods that a worker performs --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef CORAL_LIB_SERVICE_COMPILEMETHODS_H
#define CORAL_LIB_SERVICE_COMPILEMETHODS_H

#include "Protocol.h"

namespace coral::service {

std::vector<llvm::StringRef> getCompileMethods();

/// `params` is JSON that does not nest deeply.
Reply performCompileMethod(llvm::StringRef method, llvm::StringRef params);

} // namespace coral::service

#endif // CORAL_LIB_SERVICE_COMPILEMETHODS_H
