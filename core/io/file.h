#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "core/base/platform/file_handle.h"

namespace maquette {

/// In lower case, with its dot.
[[nodiscard]] std::string extensionOf(const std::filesystem::path& path);

/// The whole file, or at most its first `limit` bytes. Throws the Error `unreadable`.
[[nodiscard]] std::string readFile(const std::filesystem::path& path, std::size_t limit = std::string::npos);

/// The whole file. Throws the Error `unreadable`, also if it is longer than `limit`.
[[nodiscard]] std::string readAtMost(const std::filesystem::path& path, std::size_t limit);

/// A brief file is not synced, so a power cut may damage it. Most are deleted before they reach the disk.
enum class Lifetime { Lasting, Brief };

/// A file that appears whole or not at all: it is written under a temporary name, synced and renamed.
/// Missing folders are made. Failures throw the Error `unwritable`.
class AtomicFile {
public:
    explicit AtomicFile(std::filesystem::path path, Lifetime lifetime = Lifetime::Lasting);
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;
    /// Discards the file unless it was committed.
    ~AtomicFile();

    void write(std::string_view bytes);
    void commit();
    /// Commits only if `check`, which is given what the file system now holds, does not throw.
    void commit(const std::function<void(const std::string&)>& check);

private:
    std::filesystem::path path_;
    std::filesystem::path temporary_;
    std::optional<FileHandle> file_;
    Lifetime lifetime_;
};

/// Writes through an `AtomicFile`.
void writeFile(const std::filesystem::path& path, std::string_view bytes);

/// Makes the names in a folder outlast a power cut. Throws `unwritable`.
void syncFolder(const std::filesystem::path& folder);

[[noreturn]] void failToWrite(const std::filesystem::path& path, std::error_code error);

/// A hidden name that no other process or machine uses.
[[nodiscard]] std::string temporaryName();
[[nodiscard]] bool isTemporary(const std::filesystem::path& path);
/// Deletes what killed processes have left in the folder under such names.
void sweepTemporaries(const std::filesystem::path& folder);

}  // namespace maquette
