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
    return mode == FileHandle::Mode::Read ? O_RDONLY | O_NONBLOCK : O_WRONLY | O_CREAT | O_EXCL;
}

}  // namespace

FileHandle::FileHandle(const std::filesystem::path& path, Mode mode)
    : descriptor_(open(path.c_str(), flagsOf(mode) | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) fail();
}

FileHandle::~FileHandle() {
    if (descriptor_ >= 0) ::close(descriptor_);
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

void FileHandle::sync() const {
    if (fdatasync(descriptor_) != 0 && errno != EINVAL && errno != ENOSYS && errno != ENOTSUP) fail();
}

void FileHandle::close() {
    if (::close(std::exchange(descriptor_, -1)) != 0) fail();
}

void FileHandle::lock() const {
    while (flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) {
    }
}

FileHandle::Lock FileHandle::probe() const {
    if (flock(descriptor_, LOCK_SH | LOCK_NB) == 0) return Lock::Free;
    return errno == EWOULDBLOCK ? Lock::Held : Lock::Unsupported;
}

void FileHandle::touch() const {
    futimens(descriptor_, nullptr);
}

}  // namespace maquette
