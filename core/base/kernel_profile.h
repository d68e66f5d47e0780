#pragma once

#include <map>
#include <mutex>
#include <string>
#include <typeindex>

namespace maquette {

/// Time and launches for each kernel; see `Backend::setProfile`.
class KernelProfile {
public:
    void add(const std::type_info& kernel, double seconds);
    /// One line for each kernel, the slowest first.
    [[nodiscard]] std::string table() const;

private:
    struct Total {
        double seconds = 0;
        int launches = 0;
    };
    mutable std::mutex mutex_;
    std::map<std::type_index, Total> totals_;
};

/// A kernel's type as it is written in the source.
[[nodiscard]] std::string kernelName(std::type_index kernel);

}  // namespace maquette
