#pragma once

#include <string>
#include <string_view>

namespace maquette {

/// With padding, on one line. Requires fewer than 4 GB.
[[nodiscard]] std::string base64(std::string_view bytes);

}  // namespace maquette
