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
        Lock,    ///< Waits until no other process holds the file. The system lets go when this one ends.
    };

    FileHandle(const std::filesystem::path& path, Mode mode);
    FileHandle(const FileHandle&) = delete;
    FileHandle& operator=(const FileHandle&) = delete;
    ~FileHandle();

    /// Empty for a folder, a device or a pipe.
    [[nodiscard]] std::optional<std::size_t> size() const;
    /// Returns how much was read, which is less than all only at the file's end.
    [[nodiscard]] std::size_t read(std::span<char> bytes) const;
    void write(std::string_view bytes) const;
    /// Waits until the data is on the disk.
    void syncAndClose();

private:
    int descriptor_;
};

}  // namespace maquette
