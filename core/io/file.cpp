#include "core/io/file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <random>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"

namespace maquette {
namespace {

std::string causeOf(int errorNumber) {
    return lowerCase(std::generic_category().message(errorNumber));
}

[[noreturn]] void failToRead(const std::filesystem::path& path, const std::string& cause) {
    throw Error({.code = "unreadable",
                 .subject = path.string(),
                 .cause = cause,
                 .remedy = "Check the name and that you may read the file."});
}

/// Unique among processes and machines that share a folder, and short whatever the file's own name.
std::string temporaryName() {
    static const unsigned process = std::random_device()();
    static std::atomic<unsigned> counter = 0;
    return fmt::format(".maquette-{:08x}-{}.tmp", process, counter++);
}

}  // namespace

std::string extensionOf(const std::filesystem::path& path) {
    return lowerCase(path.extension().string());
}

std::string readFile(const std::filesystem::path& path, std::size_t limit) {
    struct Descriptor {
        int number;
        ~Descriptor() { close(number); }
    };
    const Descriptor file{open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    struct stat status {};
    if (file.number < 0 || fstat(file.number, &status) != 0) failToRead(path, causeOf(errno));
    if (!S_ISREG(status.st_mode)) failToRead(path, "it is not an ordinary file");
    std::string bytes(std::min(std::size_t(status.st_size), limit), '\0');
    std::size_t done = 0;
    while (done < bytes.size()) {
        const ssize_t count = read(file.number, bytes.data() + done, bytes.size() - done);
        if (count == 0) break;
        if (count < 0 && errno != EINTR) failToRead(path, causeOf(errno));
        if (count > 0) done += count;
    }
    bytes.resize(done);
    return bytes;
}

AtomicFile::AtomicFile(std::filesystem::path path)
    : path_(std::move(path)), temporary_(path_.parent_path() / temporaryName()) {
    std::error_code error;
    if (path_.has_parent_path()) std::filesystem::create_directories(path_.parent_path(), error);
    if (error) fail(error.value());
    // Renaming would replace a device or a pipe with a plain file.
    if (std::filesystem::is_other(std::filesystem::status(path_, error))) fail(ENOTSUP);
    descriptor_ = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ < 0) fail(errno);
}

AtomicFile::~AtomicFile() {
    if (descriptor_ >= 0) close(descriptor_);
    if (!temporary_.empty()) unlink(temporary_.c_str());
}

void AtomicFile::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
        if (count < 0 && errno != EINTR) fail(errno);
        if (count > 0) bytes.remove_prefix(count);
    }
}

void AtomicFile::commit() {
    if (fdatasync(descriptor_) != 0 || close(std::exchange(descriptor_, -1)) != 0) fail(errno);
    if (rename(temporary_.c_str(), path_.c_str()) != 0) fail(errno);
    temporary_.clear();
}

void AtomicFile::fail(int errorNumber) const {
    const bool full = errorNumber == ENOSPC || errorNumber == EDQUOT || errorNumber == EFBIG;
    throw Error({.code = "unwritable",
                 .subject = path_.string(),
                 .cause = "it cannot be written: " + causeOf(errorNumber),
                 .remedy = full ? "Free some disk space and try again."
                                : "Choose a place where you may write a file.",
                 .fault = Fault::Job});
}

void writeFile(const std::filesystem::path& path, std::string_view bytes) {
    AtomicFile file(path);
    file.write(bytes);
    file.commit();
}

}  // namespace maquette
