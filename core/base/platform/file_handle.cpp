#include "core/base/platform/file_handle.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

namespace maquette {
namespace {

[[noreturn]] void fail() {
    throw std::system_error(errno, std::generic_category());
}

int flagsOf(FileHandle::Mode mode) {
    switch (mode) {
    case FileHandle::Mode::Read: return O_RDONLY | O_NONBLOCK;
    case FileHandle::Mode::Create: return O_WRONLY | O_CREAT | O_EXCL;
    case FileHandle::Mode::Lock: break;
    }
    return O_RDWR | O_CREAT | O_NOFOLLOW;
}

}  // namespace

FileHandle::FileHandle(const std::filesystem::path& path, Mode mode)
    : descriptor_(open(path.c_str(), flagsOf(mode) | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) fail();
    while (mode == Mode::Lock && flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) {
    }
}

FileHandle::~FileHandle() {
    if (descriptor_ >= 0) close(descriptor_);
}

std::optional<std::size_t> FileHandle::size() const {
    struct stat status {};
    if (fstat(descriptor_, &status) != 0) fail();
    if (!S_ISREG(status.st_mode)) return {};
    return status.st_size;
}

std::size_t FileHandle::read(std::span<char> bytes) const {
    std::size_t done = 0;
    while (done < bytes.size()) {
        const ssize_t count = ::read(descriptor_, bytes.data() + done, bytes.size() - done);
        if (count == 0) break;
        if (count < 0 && errno != EINTR) fail();
        if (count > 0) done += count;
    }
    return done;
}

void FileHandle::write(std::string_view bytes) const {
    while (!bytes.empty()) {
        const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) fail();
        if (count > 0) bytes.remove_prefix(count);
    }
}

void FileHandle::syncAndClose() {
    if (fdatasync(descriptor_) != 0 || close(std::exchange(descriptor_, -1)) != 0) fail();
}

}  // namespace maquette
