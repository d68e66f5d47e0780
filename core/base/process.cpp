#include "core/base/process.h"

#include <unistd.h>

#include <array>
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

}  // namespace maquette
