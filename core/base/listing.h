#pragma once

#include <string>
#include <vector>

namespace maquette {

/// For a message: "a", "a and b", or "a, b, c, d, e and 7 more".
[[nodiscard]] std::string someOf(const std::vector<std::string>& names);

/// "340 MB", "1.2 GB".
[[nodiscard]] std::string describeBytes(double bytes);

}  // namespace maquette
