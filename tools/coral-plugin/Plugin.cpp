//===- Plugin.cpp - Coral as a plugin of mlir-opt -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "coral/Integration/Integration.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

/// Brings the passes too, so that one option is enough.
extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Coral", CORAL_VERSION,
          [](mlir::DialectRegistry *registry) {
            coral::registerDialects(*registry);
            coral::registerPassesAndPipelines();
          }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Coral", CORAL_VERSION,
          coral::registerPassesAndPipelines};
}
