#include "core/base/process.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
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

std::size_t freeMemoryBytes() {
    std::size_t bytes = std::size_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE), amount = 0;
    std::ifstream summary("/proc/meminfo"), groups("/proc/self/cgroup");
    for (std::string word; summary >> word;)
        if (word == "MemAvailable:" && summary >> amount) bytes = amount << 10;
    for (std::string line; std::getline(groups, line);) {
        if (!line.starts_with("0::/")) continue;
        for (std::filesystem::path group = line.substr(4);; group = group.parent_path()) {
            if (std::ifstream("/sys/fs/cgroup" / group / "memory.max") >> amount)
                bytes = std::min(bytes, amount);
            if (!group.has_relative_path()) break;
        }
    }
    return bytes;
}

}  // namespace maquette
