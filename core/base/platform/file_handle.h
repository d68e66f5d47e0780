#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string_view>

namespace maquette {

/// An open file that no child process inherits. Failures throw `std::system_error`.
class FileHandle {
public:
    enum class Mode {
        Read,    ///< Opening never waits, not even for a pipe.
        Create,  ///< The file must be new.
    };
    enum class Lock { Free, Held, Unsupported };

    FileHandle(const std::filesystem::path& path, Mode mode);
    FileHandle(const FileHandle&) = delete;
    FileHandle& operator=(const FileHandle&) = delete;
    ~FileHandle();

    /// Empty for a folder, a device or a pipe.
    [[nodiscard]] std::optional<std::size_t> size() const;
    /// Returns how much was read, which is less than all only at the file's end.
    [[nodiscard]] std::size_t read(std::span<char> bytes) const;
    void write(std::string_view bytes) const;
    /// Waits until the data, or a folder's entries, are on the disk, where the file system can tell.
    void sync() const;
    /// Some file systems report a failed write only now.
    void close();

    /// Holds a created file until it is closed or the process ends, where the file system has locks.
    void lock() const;
    /// Whether another handle holds the file. If none does, none can until this one is closed.
    [[nodiscard]] Lock probe() const;
    /// Sets the file's time to now, if it can.
    void touch() const;

private:
    int descriptor_;
};

}  // namespace maquette
