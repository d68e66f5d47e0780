#include "core/base/platform/process.h"

#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <fstream>

namespace maquette {
namespace {

std::string hostPrefix() {
    std::array<char, 256> name{};
    gethostname(name.data(), name.size() - 1);
    return std::string(name.data()) + ':';
}

}  // namespace

std::string processName() {
    return hostPrefix() + std::to_string(getpid());
}

bool mayBeRunning(const std::string& process) {
    const std::string prefix = hostPrefix();
    if (!process.starts_with(prefix)) return true;
    // A killed process stays listed, in state Z, until its parent collects it.
    std::string status;
    std::getline(
        std::ifstream("/proc/" + std::to_string(std::atoi(process.c_str() + prefix.size())) + "/stat"),
        status);
    return !status.empty() && status.find(") Z ") == std::string::npos;
}

std::filesystem::path thisProgram() {
    return std::filesystem::read_symlink("/proc/self/exe");
}

void becomeProgram(const std::filesystem::path& program, char** arguments) {
    execv(program.c_str(), arguments);
}

void setDefaultVariable(const char* name, const char* value) {
    setenv(name, value, 0);
}

bool standardErrorIsTerminal() {
    return isatty(STDERR_FILENO) != 0;
}

void onInterrupt(void (*handler)(int)) {
    std::signal(SIGINT, handler);
    std::signal(SIGTERM, handler);
    if (std::signal(SIGHUP, handler) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // As under nohup.
}

void surviveFileSizeLimit() {
    std::signal(SIGXFSZ, SIG_IGN);
}

}  // namespace maquette
