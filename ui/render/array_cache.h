#pragma once

#include <QOpenGLExtraFunctions>

#include "ui/render/transfer.h"

namespace maquette {

/// One context's OpenGL copies of arrays. Each is uploaded when first drawn, and dropped after a frame that
/// did not draw it. Every call needs the context current.
class ArrayCache {
public:
    ArrayCache(QOpenGLExtraFunctions& gl, Transfer& transfer);
    ArrayCache(const ArrayCache&) = delete;
    ArrayCache& operator=(const ArrayCache&) = delete;
    ~ArrayCache();

    [[nodiscard]] GLuint buffer(const ArrayRef& array);
    /// Elements are bytes if `isBytes`, scaled to the range 0 to 1, and floats otherwise; up to four of them.
    [[nodiscard]] GLuint texture(const ArrayRef& array, bool isBytes);
    [[nodiscard]] bool holds(const ArrayRef& array) const { return entries_.contains(array->data); }
    void endFrame();

private:
    struct Entry {
        ArrayRef array;
        GLuint buffer = 0, texture = 0;
        bool wasDrawn = true;
    };
    struct SpareBuffer {
        GLuint name;
        std::size_t bytes;
    };

    Entry& entryOf(const ArrayRef& array);
    GLuint upload(const DrawArray& array);
    bool uploadThroughInterop(Span<const std::byte> source);
    void dropSpares();

    QOpenGLExtraFunctions& gl_;
    Transfer& transfer_;
    std::map<const void*, Entry> entries_;
    /// The last frame's dropped buffers: a solver's next snapshot usually has the same sizes.
    std::vector<SpareBuffer> spares_;
    /// Registering a buffer is slow, so all device arrays pass through this one, within the GPU.
    GLuint staging_ = 0;
    std::unique_ptr<UploadTarget> target_;
};

}  // namespace maquette
