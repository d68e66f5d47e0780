#pragma once

#include <filesystem>

#include "core/base/setting.h"

namespace maquette {

/// A path, kept absolute. A key that ends in ".file" or "_file" makes results follow the file's contents.
[[nodiscard]] inline Setting fileSetting(const char* key, std::string& field, const char* help) {
    return {.key = key,
            .help = help,
            .get = [&field] { return field; },
            .set =
                [&field](const std::string& path) {
                    field = path.empty() ? "" : std::filesystem::absolute(path).lexically_normal();
                }};
}

}  // namespace maquette
