//===- Outputs.cpp - Keeps a command from writing over its input ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Outputs.h"

#include <filesystem>

namespace coral::tools {

Status checkOutputs(const std::string &input,
                    const std::vector<std::string> &outputs) {
  std::error_code error;
  if (input == "-" || !std::filesystem::is_regular_file(input, error))
    return {};
  for (const std::string &output : outputs)
    if (output != "-" && std::filesystem::equivalent(input, output, error))
      return usageFailure(concat("writing '", output,
                                 "' would replace the input; name another "
                                 "output"));
  return {};
}

Status checkRunOutputs(const std::string &input, const RunOptions &options) {
  std::vector<std::string> outputs = {options.reflect};
  for (const auto &[slot, path] : options.saves)
    outputs.push_back(path);
  for (const auto &[name, path] : options.gets)
    outputs.push_back(path);
  return checkOutputs(input, outputs);
}

} // namespace coral::tools
