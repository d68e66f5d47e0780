#include "core/project/archive.h"

#include <cstring>

#include "core/base/error.h"
#include "core/project/soundness.h"

namespace maquette {

std::vector<std::string_view> Archive::pieces() const {
    std::vector<std::string_view> views;
    for (const Piece& piece : written_) views.emplace_back(piece.bytes.get(), piece.size);
    return views;
}

void Archive::item(std::string& text) {
    const std::size_t count = length(text.size(), 1);
    if (reading()) text.resize(count);
    raw(text.data(), count);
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
        std::memcpy(append(bytes), memory, bytes);
}

void Archive::device(Backend& backend, void* memory, std::size_t bytes) {
    if (reading())
        backend.upload(memory, take(bytes), bytes);
    else
        backend.download(append(bytes), memory, bytes);
}

char* Archive::append(std::size_t bytes) {
    constexpr std::size_t kSmallestPiece = 1 << 18;
    if (written_.empty() || written_.back().capacity - written_.back().size < bytes) {
        const std::size_t capacity = maxOf(bytes, kSmallestPiece);
        written_.push_back({std::make_unique_for_overwrite<char[]>(capacity), 0, capacity});
    }
    Piece& piece = written_.back();
    piece.size += bytes;
    return piece.bytes.get() + piece.size - bytes;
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
