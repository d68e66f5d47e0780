#include "core/io/file.h"

#include <fmt/core.h>

#include <atomic>
#include <cerrno>
#include <random>

#include "core/base/error.h"
#include "core/base/text.h"

namespace maquette {
namespace {

std::string causeOf(std::error_code error) {
    return lowerCase(error.message());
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

std::string readFile(const std::filesystem::path& path, std::size_t limit) try {
    const FileHandle file(path, FileHandle::Mode::Read);
    const std::optional<std::size_t> size = file.size();
    if (!size) failToRead(path, "it is not an ordinary file");
    std::string bytes(std::min(*size, limit), '\0');
    bytes.resize(file.read(bytes));
    return bytes;
} catch (const std::system_error& error) {
    failToRead(path, causeOf(error.code()));
}

AtomicFile::AtomicFile(std::filesystem::path path)
    : path_(std::move(path)), temporary_(path_.parent_path() / temporaryName()) {
    try {
        if (path_.has_parent_path()) std::filesystem::create_directories(path_.parent_path());
        // Renaming would replace a device or a pipe with a plain file.
        std::error_code ignored;
        if (std::filesystem::is_other(path_, ignored)) fail(std::make_error_code(std::errc::not_supported));
        file_.emplace(temporary_, FileHandle::Mode::Create);
    } catch (const std::system_error& error) {
        fail(error.code());
    }
}

AtomicFile::~AtomicFile() {
    file_.reset();
    std::error_code ignored;
    if (!temporary_.empty()) std::filesystem::remove(temporary_, ignored);
}

void AtomicFile::write(std::string_view bytes) try {
    file_->write(bytes);
} catch (const std::system_error& error) {
    fail(error.code());
}

void AtomicFile::commit() try {
    file_->syncAndClose();
    std::filesystem::rename(temporary_, path_);
    temporary_.clear();
} catch (const std::system_error& error) {
    fail(error.code());
}

void AtomicFile::fail(std::error_code error) const {
    const bool full = error.value() == ENOSPC || error.value() == EDQUOT || error.value() == EFBIG;
    throw Error({.code = "unwritable",
                 .subject = path_.string(),
                 .cause = "it cannot be written: " + causeOf(error),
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
