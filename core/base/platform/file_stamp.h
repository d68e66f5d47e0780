#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <utility>

namespace maquette {

/// What the file system notes about a file, and changes with its contents.
struct FileStamp {
    std::uint64_t bytes = 0;
    std::chrono::nanoseconds modified{};
    /// Since 1970. Unlike `modified`, no program can set it back.
    std::chrono::nanoseconds touched{};
    std::pair<std::uint64_t, std::uint64_t> identity;  ///< The same under every name of the file.
};

/// Nothing unless an ordinary file is there.
[[nodiscard]] std::optional<FileStamp> stampOf(const std::filesystem::path& path);

}  // namespace maquette
