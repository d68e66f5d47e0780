#include "core/base/platform/process.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <fstream>

namespace maquette {
namespace {

std::string firstLineOf(const std::string& path) {
    std::string line;
    std::getline(std::ifstream(path), line);
    return line;
}

const std::string& machinePrefix() {
    static const std::string prefix = firstLineOf("/proc/sys/kernel/random/boot_id").substr(0, 8) + '_';
    return prefix;
}

/// Processes with the same one see each other.
std::string containerPrefix() {
    struct stat space {};
    stat("/proc/self/ns/pid", &space);
    return machinePrefix() + std::to_string(space.st_ino) + '_';
}

}  // namespace

std::string processName() {
    return containerPrefix() + std::to_string(getpid());
}

bool isOnThisMachine(std::string_view process) {
    return process.starts_with(machinePrefix());
}

bool hasEnded(std::string_view process) {
    const std::string prefix = containerPrefix();
    if (!process.starts_with(prefix)) return false;
    // A killed process stays listed, in state Z, until its parent collects it.
    const std::string status = firstLineOf("/proc/" + std::string(process.substr(prefix.size())) + "/stat");
    return status.empty() || status.find(") Z ") != std::string::npos;
}

std::string hostName() {
    std::array<char, 65> name{};
    gethostname(name.data(), name.size() - 1);
    return name.data();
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

void setVariable(const char* name, const char* value) {
    setenv(name, value, 1);
}

// A local socket's abstract address, unlike a lock file, needs no folder that all users may write, and leaves
// nothing behind. Nothing listens on it.
bool claimName(std::string_view name) {
    sockaddr_un address{.sun_family = AF_UNIX};
    name.copy(address.sun_path + 1, sizeof address.sun_path - 1);
    const int holder = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (holder < 0) return false;
    if (bind(holder, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0) return true;
    close(holder);
    return false;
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
