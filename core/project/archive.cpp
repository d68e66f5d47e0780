#include "core/project/archive.h"

#include <cstring>

#include "core/base/error.h"
#include "core/project/soundness.h"

namespace maquette {

void Archive::write(const Encode& encode, const Sink& sink) {
    Archive archive(sink);
    encode(archive);
    archive.handOnGathered();
}

std::string Archive::bytesOf(const Encode& encode) {
    std::string bytes;
    write(encode, [&bytes](const Stretch& stretch) {
        if (stretch.backend == nullptr) return void(bytes.append(stretch.start, stretch.bytes));
        bytes.resize(bytes.size() + stretch.bytes);
        stretch.backend->download(&bytes[bytes.size() - stretch.bytes], stretch.start, stretch.bytes);
    });
    return bytes;
}

void Archive::item(std::string& text) {
    const std::size_t count = length(text.size(), 1);
    if (reading()) text.resize(count);
    array(nullptr, text.data(), count, 1);
}

std::size_t Archive::length(std::size_t count, std::size_t elementBytes) {
    std::uint64_t stored = count;
    raw(&stored, sizeof stored);
    expect(!reading() || stored <= unread_.size() / elementBytes);
    return stored;
}

void Archive::raw(void* memory, std::size_t bytes) {
    if (bytes == 0) return;
    if (reading())
        std::memcpy(memory, take(bytes), bytes);
    else
        gathered_.append(static_cast<const char*>(memory), bytes);
}

void Archive::array(Backend* backend, void* memory, std::size_t count, std::size_t elementBytes) {
    constexpr std::size_t kLongBytes = 16 << 10;  // A shorter one gains nothing from being packed on its own.
    const std::size_t bytes = count * elementBytes;
    if (backend == nullptr && (reading() || bytes < kLongBytes)) return raw(memory, bytes);
    if (bytes == 0) return;
    if (place_ == Place::Aside) return backend->copy(memory, take(bytes), bytes);
    if (reading()) return backend->upload(memory, take(bytes), bytes);
    handOnGathered();
    (*sink_)({static_cast<const char*>(memory), bytes, elementBytes, backend});
}

void Archive::handOnGathered() {
    if (!gathered_.empty()) (*sink_)({gathered_.data(), gathered_.size()});
    gathered_.clear();
}

const char* Archive::take(std::size_t bytes) {
    expect(bytes <= unread_.size());
    const char* start = unread_.data();
    unread_.remove_prefix(bytes);
    return start;
}

void Archive::expect(bool condition) {
    requireSound(condition);
}

void requireSound(const std::vector<Vec3i>& faces, std::size_t vertexCount) {
    for (const Vec3i face : faces)
        requireSound(isIndex(face.x, vertexCount) && isIndex(face.y, vertexCount) &&
                     isIndex(face.z, vertexCount));
}

void requireSound(bool condition) {
    if (condition) return;
    throw Error({.code = "damaged_result",
                 .subject = "A stored result",
                 .cause = "its contents do not fit together",
                 .remedy = "Run \"maquette clean PROJECT --all\", and then the project again.",
                 .fault = Fault::Job});
}

}  // namespace maquette
