#include <tiffio.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "core/base/platform/shared_library.h"
#include "core/io/exif.h"
#include "core/io/image_codec.h"

namespace maquette {
namespace {

SharedLibrary loadQuietly() {
    SharedLibrary loaded(TIFFLIB_VERSION >= 20221213 ? "libtiff.so.6" : "libtiff.so.5", "TIFF photos");
    MAQUETTE_LOADED(loaded, TIFFSetErrorHandler)(nullptr);
    MAQUETTE_LOADED(loaded, TIFFSetWarningHandler)(nullptr);
    return loaded;
}

const SharedLibrary& library() {
    static const SharedLibrary loaded = loadQuietly();
    return loaded;
}

/// Bytes in memory, as the file that libtiff reads.
struct MemoryFile {
    std::string_view bytes;
    toff_t position = 0;

    static MemoryFile& of(thandle_t handle) { return *static_cast<MemoryFile*>(handle); }
    static tmsize_t read(thandle_t handle, void* target, tmsize_t wanted) {
        MemoryFile& self = of(handle);
        if (self.position >= self.bytes.size()) return 0;
        const std::size_t count = self.bytes.copy(static_cast<char*>(target), wanted, self.position);
        self.position += count;
        return tmsize_t(count);
    }
    static toff_t seek(thandle_t handle, toff_t offset, int from) {
        MemoryFile& self = of(handle);
        const toff_t base = from == SEEK_SET ? 0 : from == SEEK_CUR ? self.position : self.bytes.size();
        return self.position = base + offset;
    }
    static toff_t size(thandle_t handle) { return of(handle).bytes.size(); }
};

class TiffReader {
public:
    explicit TiffReader(const EncodedImage& file)
        : file_(file),
          memory_{file.bytes},
          tiff_(MAQUETTE_LOADED(library(), TIFFClientOpen)(
                    "photo", "rm", &memory_, MemoryFile::read,
                    [](thandle_t, void*, tmsize_t) { return tmsize_t{0}; }, MemoryFile::seek,
                    [](thandle_t) { return 0; }, MemoryFile::size, nullptr, nullptr),
                MAQUETTE_LOADED(library(), TIFFClose)) {
        if (!tiff_) file.reject("the TIFF is damaged or cut off");
        file.checkSize(field<std::uint32_t>(TIFFTAG_IMAGEWIDTH), field<std::uint32_t>(TIFFTAG_IMAGELENGTH));
    }

    [[nodiscard]] PhotoInfo info() const {
        PhotoInfo result{.format = PhotoFormat::Tiff,
                         .width = int(field<std::uint32_t>(TIFFTAG_IMAGEWIDTH)),
                         .height = int(field<std::uint32_t>(TIFFTAG_IMAGELENGTH)),
                         .channels = field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL),
                         .bitsPerChannel = field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)};
        parseExif(file_.bytes, result);
        return result;
    }

    [[nodiscard]] Image<Rgba8> pixels() const {
        char cause[1024] = "";
        if (MAQUETTE_LOADED(library(), TIFFRGBAImageOK)(tiff_.get(), cause) == 0)
            file_.reject(std::string("the TIFF is of a rare kind (") + cause + ")");
        const PhotoInfo stored = info();
        Image<Rgba8> image(stored.width, stored.height);
        // Asked for the file's own orientation, libtiff leaves the rows as they are stored.
        if (MAQUETTE_LOADED(library(), TIFFReadRGBAImageOriented)(
                tiff_.get(), image.width, image.height, reinterpret_cast<std::uint32_t*>(image.pixels.data()),
                field<std::uint16_t>(TIFFTAG_ORIENTATION), 1) == 0)
            file_.reject("the TIFF is damaged or cut off");
        alphaToMask(image);
        return image;
    }

private:
    template <class T>
    [[nodiscard]] T field(std::uint32_t tag) const {
        T value = 0;
        MAQUETTE_LOADED(library(), TIFFGetFieldDefaulted)(tiff_.get(), tag, &value);
        return value;
    }

    const EncodedImage& file_;
    MemoryFile memory_;
    std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_;
};

}  // namespace

PhotoInfo parseTiffInfo(const EncodedImage& file) {
    return TiffReader(file).info();
}

Image<Rgba8> decodeTiff(const EncodedImage& file, int) {
    return TiffReader(file).pixels();
}

}  // namespace maquette
