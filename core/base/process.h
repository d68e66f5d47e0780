#pragma once

#include <string>

namespace maquette {

/// Names this process among all machines that share a folder.
[[nodiscard]] std::string processName();
/// True also where it cannot be known, since the process is on another machine.
[[nodiscard]] bool mayBeRunning(const std::string& process);

}  // namespace maquette
