#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <thread>

#include "core/base/platform/file_handle.h"

namespace maquette {

/// Tells other processes, on any machine, that this one is at work in a project. It is a hidden, empty file
/// whose time is renewed. Each process first makes its own and then looks for others, so this needs no locks
/// of the file system; where there are some, they show sooner that a process has been killed.
class Lease {
public:
    enum class Purpose {
        Use,    ///< Reads or adds results.
        Edit,   ///< Changes the recipe, one at a time.
        Clean,  ///< Deletes files, alone.
    };

    /// Waits for its turn, except that `Clean` soon throws the Error `busy`.
    Lease(const std::filesystem::path& projectFolder, Purpose purpose);
    Lease(const Lease&) = delete;
    Lease& operator=(const Lease&) = delete;
    ~Lease() { withdraw(); }

    /// False in a folder that cannot be written, where saving will say so.
    [[nodiscard]] bool isHeld() const { return file_.has_value(); }

private:
    void announce();
    void withdraw();

    std::filesystem::path path_;
    std::optional<FileHandle> file_;
    std::jthread renewing_;
};

/// Whether the process of that `processName` holds a lease on the project.
[[nodiscard]] bool isAtWork(const std::filesystem::path& projectFolder, const std::string& process);

}  // namespace maquette
