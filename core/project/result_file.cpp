#include "core/project/result_file.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/io/file.h"
#include "core/project/hash.h"

namespace maquette {
namespace {

constexpr std::size_t kChecksumAt = 16, kChecksumLength = 32, kHeaderBytes = 64;

std::string headerOf(const std::string& checksum, std::size_t contentBytes) {
    return fmt::format("maquette-result {} {:014}\n", checksum, contentBytes);
}

std::string readOrNothing(const std::filesystem::path& path, std::size_t limit) {
    try {
        return readFile(path, limit);
    } catch (const Error&) {
        return {};
    }
}

std::string claimedChecksum(const std::string& start, std::size_t fileBytes) {
    if (start.size() < kHeaderBytes) return {};
    const std::string checksum = start.substr(kChecksumAt, kChecksumLength);
    return start.starts_with(headerOf(checksum, fileBytes - kHeaderBytes)) ? checksum : "";
}

}  // namespace

std::string_view ResultFile::contents() const {
    return std::string_view(bytes).substr(kHeaderBytes);
}

void writeResultFile(const std::filesystem::path& path, const std::string& checksum,
                     const std::vector<std::string_view>& contents) {
    std::size_t length = 0;
    for (const std::string_view piece : contents) length += piece.size();
    AtomicFile file(path);
    file.write(headerOf(checksum, length));
    for (const std::string_view piece : contents) file.write(piece);
    file.commit();
}

std::optional<ResultFile> readResultFile(const std::filesystem::path& path) {
    ResultFile file{.bytes = readOrNothing(path, std::string::npos)};
    file.checksum = claimedChecksum(file.bytes, file.bytes.size());
    if (file.checksum.empty() || hashOf({file.contents()}) != file.checksum) return {};
    return file;
}

std::string peekResultFile(const std::filesystem::path& path) {
    std::error_code error;
    const std::size_t fileBytes = std::filesystem::file_size(path, error);
    return error ? "" : claimedChecksum(readOrNothing(path, kHeaderBytes), fileBytes);
}

}  // namespace maquette
