#include "core/base/platform/file_stamp.h"

#include <sys/stat.h>

namespace maquette {

std::optional<FileStamp> stampOf(const std::filesystem::path& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
    const auto duration = [](timespec time) {
        return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
    };
    return FileStamp{std::uint64_t(status.st_size),
                     duration(status.st_mtim),
                     duration(status.st_ctim),
                     {status.st_dev, status.st_ino}};
}

}  // namespace maquette
