#include "core/base/kernel_profile.h"

#include <cxxabi.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <vector>

namespace maquette {

void KernelProfile::add(const std::type_info& kernel, double seconds) {
    const std::scoped_lock lock(mutex_);
    Total& total = totals_[kernel];
    total.seconds += seconds;
    ++total.launches;
}

std::string KernelProfile::table() const {
    const std::scoped_lock lock(mutex_);
    std::vector<std::pair<std::type_index, Total>> rows(totals_.begin(), totals_.end());
    std::sort(rows.begin(), rows.end(),
              [](const auto& a, const auto& b) { return a.second.seconds > b.second.seconds; });
    std::string text;
    for (const auto& [kernel, total] : rows)
        text +=
            fmt::format("{:10.3f} ms {:7} × {}\n", 1e3 * total.seconds, total.launches, kernelName(kernel));
    return text;
}

std::string kernelName(std::type_index kernel) {
    const std::unique_ptr<char, void (*)(void*)> name(
        abi::__cxa_demangle(kernel.name(), nullptr, nullptr, nullptr), std::free);
    return name ? name.get() : kernel.name();
}

}  // namespace maquette
