#include "ui/render/array_cache.h"

#include <bit>

namespace maquette {
namespace {

constexpr std::size_t kStagingBytes = 64 << 20;  ///< A larger array passes through in pieces.

}  // namespace

ArrayCache::ArrayCache(QOpenGLExtraFunctions& gl, Transfer& transfer) : gl_(gl), transfer_(transfer) {
    gl_.glGenBuffers(1, &staging_);
    // Registering at once lets the status bar tell the truth before the first snapshot.
    if (!transfer_.usesInterop()) return;
    gl_.glBindBuffer(GL_COPY_READ_BUFFER, staging_);
    gl_.glBufferData(GL_COPY_READ_BUFFER, kStagingBytes, nullptr, GL_DYNAMIC_COPY);
    target_ = transfer_.share(staging_);
}

ArrayCache::~ArrayCache() {
    for (auto& [array, entry] : entries_) entry.wasDrawn = false;
    endFrame();
    dropSpares();
    target_.reset();
    gl_.glDeleteBuffers(1, &staging_);
}

GLuint ArrayCache::buffer(const ArrayRef& array) {
    Entry& entry = entryOf(array);
    if (entry.buffer == 0) entry.buffer = upload(*array);
    return entry.buffer;
}

GLuint ArrayCache::texture(const ArrayRef& array, bool isBytes) {
    Entry& entry = entryOf(array);
    if (entry.texture != 0) return entry.texture;
    constexpr GLenum kLayouts[] = {GL_RED, GL_RG, GL_RGB, GL_RGBA};
    constexpr GLint kByteFormats[] = {GL_R8, GL_RG8, GL_RGB8, GL_RGBA8};
    constexpr GLint kFloatFormats[] = {GL_R32F, GL_RG32F, GL_RGB32F, GL_RGBA32F};
    const int last = clampTo(array->elementBytes / (isBytes ? 1 : 4), 1, 4) - 1;
    const GLuint pixels = upload(*array);
    gl_.glGenTextures(1, &entry.texture);
    gl_.glBindTexture(GL_TEXTURE_2D, entry.texture);
    // With all levels declared first, the driver need not move the texture to make room for its mipmaps.
    const GLenum type = isBytes ? GL_UNSIGNED_BYTE : GL_FLOAT;
    const int levels = isBytes ? int(std::bit_width(unsigned(maxOf(array->width, array->height)))) : 1;
    for (int level = 0; level < levels; ++level)
        gl_.glTexImage2D(GL_TEXTURE_2D, level, (isBytes ? kByteFormats : kFloatFormats)[last],
                         maxOf(array->width >> level, 1), maxOf(array->height >> level, 1), 0, kLayouts[last],
                         type, nullptr);
    gl_.glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, levels - 1);
    gl_.glBindBuffer(GL_PIXEL_UNPACK_BUFFER, pixels);
    gl_.glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    gl_.glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, array->width, array->height, kLayouts[last], type, nullptr);
    gl_.glPixelStorei(GL_UNPACK_ALIGNMENT, 4);
    gl_.glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    spares_.push_back({pixels, array->bytes().size});
    // Measurements are never blended: a depth between a surface and a hole would be invented.
    if (isBytes) gl_.glGenerateMipmap(GL_TEXTURE_2D);
    gl_.glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, isBytes ? GL_LINEAR_MIPMAP_LINEAR : GL_NEAREST);
    gl_.glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, isBytes ? GL_LINEAR : GL_NEAREST);
    gl_.glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    gl_.glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return entry.texture;
}

void ArrayCache::endFrame() {
    dropSpares();
    std::erase_if(entries_, [this](const auto& item) {
        const Entry& entry = item.second;
        if (entry.wasDrawn) return false;
        if (entry.buffer != 0) spares_.push_back({entry.buffer, entry.array->bytes().size});
        gl_.glDeleteTextures(1, &entry.texture);
        return true;
    });
    for (auto& [array, entry] : entries_) entry.wasDrawn = false;
}

ArrayCache::Entry& ArrayCache::entryOf(const ArrayRef& array) {
    Entry& entry = entries_.try_emplace(array->data, Entry{array}).first->second;
    entry.wasDrawn = true;
    return entry;
}

GLuint ArrayCache::upload(const DrawArray& array) {
    const Span<const std::byte> source = array.bytes();
    const auto spare = std::find_if(spares_.begin(), spares_.end(),
                                    [&](const SpareBuffer& buffer) { return buffer.bytes == source.size; });
    GLuint name = 0;
    if (spare != spares_.end()) {
        name = spare->name;
        spares_.erase(spare);
        gl_.glBindBuffer(GL_COPY_WRITE_BUFFER, name);
    } else {
        gl_.glGenBuffers(1, &name);
        gl_.glBindBuffer(GL_COPY_WRITE_BUFFER, name);
        gl_.glBufferData(GL_COPY_WRITE_BUFFER, GLsizeiptr(source.size), nullptr, GL_STATIC_DRAW);
    }
    if (array.isOnHost) {
        gl_.glBufferSubData(GL_COPY_WRITE_BUFFER, 0, GLsizeiptr(source.size), source.data);
    } else if (!uploadThroughInterop(source)) {
        const auto copy = std::make_unique_for_overwrite<std::byte[]>(source.size);
        transfer_.read(array, copy.get(), array.count());
        gl_.glBufferSubData(GL_COPY_WRITE_BUFFER, 0, GLsizeiptr(source.size), copy.get());
    }
    return name;
}

/// Fills the buffer bound to GL_COPY_WRITE_BUFFER.
bool ArrayCache::uploadThroughInterop(Span<const std::byte> source) {
    if (!transfer_.usesInterop()) return false;
    gl_.glBindBuffer(GL_COPY_READ_BUFFER, staging_);
    for (std::size_t done = 0; done < source.size; done += kStagingBytes) {
        const std::size_t bytes = minOf(kStagingBytes, source.size - done);
        if (!target_ || !transfer_.write(*target_, source.subspan(done, bytes))) return false;
        gl_.glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, GLintptr(done),
                                GLsizeiptr(bytes));
    }
    return true;
}

void ArrayCache::dropSpares() {
    for (const SpareBuffer& spare : spares_) gl_.glDeleteBuffers(1, &spare.name);
    spares_.clear();
}

}  // namespace maquette
