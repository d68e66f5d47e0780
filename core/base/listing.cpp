#include "core/base/listing.h"

#include <fmt/core.h>

#include "core/base/text.h"

namespace maquette {

std::string someOf(const std::vector<std::string>& names) {
    constexpr std::size_t kMostShown = 5;
    if (names.size() < 2) return joined(names, "");
    const bool all = names.size() <= kMostShown + 1;
    const auto end = all ? names.end() - 1 : names.begin() + kMostShown;
    return joined({names.begin(), end}, ", ") + " and " +
           (all ? names.back() : fmt::format("{} more", names.size() - kMostShown));
}

std::string describeBytes(double bytes) {
    if (bytes < 1e6) return fmt::format("{:.0f} kB", bytes / 1e3);
    return bytes < 1e9 ? fmt::format("{:.0f} MB", bytes / 1e6) : fmt::format("{:.1f} GB", bytes / 1e9);
}

}  // namespace maquette
