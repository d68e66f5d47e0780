#pragma once

#include <string>

namespace maquette {

/// Names this process among all machines that share a folder.
[[nodiscard]] std::string processName();
/// True also where it cannot be known, since the process is on another machine.
[[nodiscard]] bool mayBeRunning(const std::string& process);
/// What this process could take now without swapping, and without passing the limit of a container or a job.
[[nodiscard]] std::size_t freeMemoryBytes();

}  // namespace maquette
