#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>

namespace maquette {

/// What the file system notes about a file, and changes with its contents.
struct FileStamp {
    std::uint64_t bytes = 0;
    std::chrono::nanoseconds modified{};
    /// Since 1970. Unlike `modified`, no program can set it back.
    std::chrono::nanoseconds touched{};
};

/// Nothing unless an ordinary file is there.
[[nodiscard]] std::optional<FileStamp> stampOf(const std::filesystem::path& path);

}  // namespace maquette
