#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/base/platform/file_handle.h"

namespace maquette {

/// In lower case, with its dot.
[[nodiscard]] std::string extensionOf(const std::filesystem::path& path);

/// The whole file, or at most its first `limit` bytes. Throws the Error `unreadable`.
[[nodiscard]] std::string readFile(const std::filesystem::path& path, std::size_t limit = std::string::npos);

/// A file that appears whole or not at all: it is written under a temporary name, synced and renamed.
/// Missing folders are made. Failures throw the Error `unwritable`.
class AtomicFile {
public:
    explicit AtomicFile(std::filesystem::path path);
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;
    /// Discards the file unless it was committed.
    ~AtomicFile();

    void write(std::string_view bytes);
    void commit();

private:
    [[noreturn]] void fail(std::error_code error) const;

    std::filesystem::path path_;
    std::filesystem::path temporary_;
    std::optional<FileHandle> file_;
};

/// Writes through an `AtomicFile`.
void writeFile(const std::filesystem::path& path, std::string_view bytes);

}  // namespace maquette
