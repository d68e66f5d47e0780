#pragma once

#include <filesystem>
#include <string>

namespace maquette {

/// Names this process among all machines and containers that share a folder, with letters, digits and '_'.
[[nodiscard]] std::string processName();
/// Whether it was started on this machine since it last booted, in whatever container.
[[nodiscard]] bool isOnThisMachine(std::string_view process);
/// False also where it cannot be known, since the process is on another machine or in another container.
[[nodiscard]] bool hasEnded(std::string_view process);
[[nodiscard]] std::string hostName();

[[nodiscard]] std::filesystem::path thisProgram();
/// Runs `program` in place of this one; it returns only if that fails.
void becomeProgram(const std::filesystem::path& program, char** arguments);

/// Sets an environment variable unless it has a value. Call it before other threads start.
void setDefaultVariable(const char* name, const char* value);
/// The same, whether it has one or not.
void setVariable(const char* name, const char* value);

/// Holds the name until this process ends, however it ends. False if another on this machine holds it.
[[nodiscard]] bool claimName(std::string_view name);

[[nodiscard]] bool standardErrorIsTerminal();
/// Calls `handler`, which must be safe in a signal, on Ctrl-C, on a request to end and on a closed terminal.
void onInterrupt(void (*handler)(int));
/// Makes a limit on file sizes fail the write, with its cause, instead of ending the process.
void surviveFileSizeLimit();

}  // namespace maquette
