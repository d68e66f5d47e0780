#include "core/project/result_file.h"

#include <fmt/core.h>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/portable.h"
#include "core/io/file.h"
#include "core/project/hash.h"
#include "core/project/packing.h"

namespace maquette {
namespace {

constexpr std::string_view kPacked = "maquette-packed", kPlain = "maquette-result";
constexpr std::size_t kChecksumAt = 16, kHashLength = 32, kHeaderBytes = 64;
/// Enough to pay for a plane's table of codes, and so few that even a small depth map unpacks on all cores.
constexpr std::size_t kFrameElements = 1 << 16;

std::string headerOf(std::string_view form, const std::string& checksum, std::size_t bodyBytes) {
    return fmt::format("{} {} {:014}\n", form, checksum, bodyBytes);
}

std::string readOrNothing(const std::filesystem::path& path, std::size_t limit = std::string::npos) {
    try {
        return readFile(path, limit);
    } catch (const Error&) {
        return {};
    }
}

std::string claimedChecksum(const std::string& start, std::size_t fileBytes) {
    if (start.size() < kHeaderBytes) return {};
    const std::string checksum = start.substr(kChecksumAt, kHashLength);
    const std::string_view form = start.starts_with(kPlain) ? kPlain : kPacked;
    return start.starts_with(headerOf(form, checksum, fileBytes - kHeaderBytes)) ? checksum : "";
}

std::string verifiedChecksum(const std::string& file) {
    const std::string checksum = claimedChecksum(file, file.size());
    if (checksum.empty()) return {};
    const std::string_view body = std::string_view(file).substr(kHeaderBytes);
    const bool isSound =
        file.starts_with(kPlain)
            ? hashOf({body}) == checksum
            : body.size() >= kHashLength && body.starts_with(hashOf({checksum, body.substr(kHashLength)}));
    return isSound ? checksum : "";
}

/// Cuts all that is archived into frames, and gives what `make(bytes, elementBytes)` makes of each.
template <class Make>
std::vector<std::string> ofEachFrame(const Archive::Encode& encode, const Make& make) {
    std::vector<std::string> made;
    Archive::write(encode, [&](const Stretch& stretch) {
        const std::size_t elementBytes = stretch.elementBytes <= kFrameBytes ? stretch.elementBytes : 1;
        const std::size_t step = minOf(kFrameBytes / elementBytes, kFrameElements) * elementBytes,
                          first = made.size();
        made.resize(first + ceilDiv(stretch.bytes, step));
        parallelRanges(stretch.bytes, step, [&](std::size_t begin, std::size_t end) {
            thread_local std::string downloaded;
            const char* start = stretch.start + begin;
            if (stretch.backend != nullptr) {
                downloaded.resize(kFrameBytes);
                stretch.backend->downloadSettled(downloaded.data(), start, end - begin);
                start = downloaded.data();
            }
            made[first + begin / step] = make({start, end - begin}, elementBytes);
        });
    });
    return made;
}

}  // namespace

std::string resultChecksum(const Archive::Encode& encode) {
    const auto hashes =
        ofEachFrame(encode, [](std::string_view bytes, std::size_t) { return hashOf({bytes}); });
    return hashOf({hashes.begin(), hashes.end()});
}

void writeResultFile(const std::filesystem::path& path, const std::string& checksum,
                     const Archive::Encode& encode, Lifetime lifetime) {
    const std::vector<std::string> frames = ofEachFrame(encode, packFrame);
    std::vector<std::string_view> sealed{checksum};
    sealed.insert(sealed.end(), frames.begin(), frames.end());
    std::size_t length = kHashLength;
    for (const std::string& frame : frames) length += frame.size();
    AtomicFile file(path, lifetime);
    file.write(headerOf(kPacked, checksum, length) + hashOf(sealed));
    for (const std::string& frame : frames) file.write(frame);
    file.commit();
}

std::optional<ResultFile> readResultFile(const std::filesystem::path& path) {
    std::string file = readOrNothing(path);
    const std::string checksum = verifiedChecksum(file);
    if (checksum.empty()) return {};
    if (file.starts_with(kPlain)) return ResultFile{checksum, std::move(file.erase(0, kHeaderBytes))};
    std::optional<std::string> contents =
        unpackFrames(std::string_view(file).substr(kHeaderBytes + kHashLength));
    if (!contents) return {};
    return ResultFile{checksum, std::move(*contents)};
}

std::string verifyResultFile(const std::filesystem::path& path) {
    return verifiedChecksum(readOrNothing(path));
}

std::string peekResultFile(const std::filesystem::path& path) {
    std::error_code error;
    const std::size_t fileBytes = std::filesystem::file_size(path, error);
    return error ? "" : claimedChecksum(readOrNothing(path, kHeaderBytes), fileBytes);
}

}  // namespace maquette
