#include "core/io/file.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <random>

#include "core/base/error.h"
#include "core/base/platform/process.h"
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

constexpr std::string_view kTemporaryPrefix = ".maquette-";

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

std::string readAtMost(const std::filesystem::path& path, std::size_t limit) {
    std::string bytes = readFile(path, limit + 1);
    if (bytes.size() <= limit) return bytes;
    throw Error({.code = "unreadable",
                 .subject = path.string(),
                 .cause = fmt::format("it is longer than the {} KiB that such a file may have", limit >> 10),
                 .remedy = "Check that it is the right file, and take out what is not needed."});
}

AtomicFile::AtomicFile(std::filesystem::path path, Lifetime lifetime)
    : path_(std::move(path)), temporary_(path_.parent_path() / temporaryName()), lifetime_(lifetime) {
    try {
        if (path_.has_parent_path()) std::filesystem::create_directories(path_.parent_path());
        // Renaming would replace a device or a pipe with a plain file.
        std::error_code ignored;
        if (std::filesystem::is_other(path_, ignored))
            failToWrite(path_, std::make_error_code(std::errc::not_supported));
        file_.emplace(temporary_, FileHandle::Mode::Create);
    } catch (const std::system_error& error) {
        failToWrite(path_, error.code());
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
    failToWrite(path_, error.code());
}

void AtomicFile::commit() {
    commit({});
}

void AtomicFile::commit(const std::function<void(const std::string&)>& check) try {
    if (lifetime_ == Lifetime::Lasting) file_->sync();
    file_->close();
    if (check) check(readFile(temporary_));
    std::filesystem::rename(temporary_, path_);
    temporary_.clear();
} catch (const std::system_error& error) {
    failToWrite(path_, error.code());
}

void writeFile(const std::filesystem::path& path, std::string_view bytes) {
    AtomicFile file(path);
    file.write(bytes);
    file.commit();
}

void syncFolder(const std::filesystem::path& folder) try {
    FileHandle(folder.empty() ? "." : folder, FileHandle::Mode::Read).sync();
} catch (const std::system_error& error) {
    // A drop box may be written to, but not opened.
    if (error.code() != std::errc::permission_denied) failToWrite(folder, error.code());
}

void failToWrite(const std::filesystem::path& path, std::error_code error) {
    const char* remedy = "Choose a place where you may write a file.";
    if (error.value() == ENOSPC || error.value() == EDQUOT) remedy = "Free some disk space and try again.";
    if (error.value() == EFBIG)
        remedy =
            "Use a disk that holds larger files, as FAT32 stops at 4 GB, or raise the limit of \"ulimit "
            "-f\".";
    throw Error({.code = "unwritable",
                 .subject = path.string(),
                 .cause = "it cannot be written: " + causeOf(error),
                 .remedy = remedy,
                 .fault = Fault::Job});
}

std::string temporaryName() {
    // A process may get the number of one that has left files.
    static std::atomic<unsigned> counter = std::random_device()();
    return fmt::format("{}{}-{}.tmp", kTemporaryPrefix, processName(), counter++);
}

bool isTemporary(const std::filesystem::path& path) {
    const std::string name = path.filename();
    return name.starts_with(kTemporaryPrefix) && name.ends_with(".tmp") && std::ranges::count(name, '-') == 2;
}

void sweepTemporaries(const std::filesystem::path& folder) {
    namespace fs = std::filesystem;
    // No export takes this long, so one from another machine has been killed too.
    constexpr std::chrono::hours kLongestWork{24};
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
        if (!isTemporary(entry.path())) continue;
        const std::string name = entry.path().filename().string().substr(kTemporaryPrefix.size());
        if (hasEnded(name.substr(0, name.find('-'))) ||
            entry.last_write_time(ignored) < fs::file_time_type::clock::now() - kLongestWork)
            fs::remove_all(entry.path(), ignored);
    }
}

}  // namespace maquette
