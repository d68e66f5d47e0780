#include <fmt/core.h>
#include <tiffio.h>

#include <algorithm>
#include <memory>

#include "core/base/platform/shared_library.h"
#include "core/base/text.h"
#include "core/io/exif.h"
#include "core/io/image_codec.h"
#include "core/io/xmp.h"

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

    /// `isRaw` misses a DNG whose directory follows its pixels.
    [[nodiscard]] bool holdsSensorValues() const {
        return field<const std::uint8_t*>(TIFFTAG_DNGVERSION) != nullptr ||
               field<std::uint16_t>(TIFFTAG_PHOTOMETRIC) == PHOTOMETRIC_CFA;
    }

    /// Leaves the image's directory, so it must be the last call.
    [[nodiscard]] PhotoInfo info() {
        PhotoInfo result{.format = PhotoFormat::Tiff,
                         .width = int(field<std::uint32_t>(TIFFTAG_IMAGEWIDTH)),
                         .height = int(field<std::uint32_t>(TIFFTAG_IMAGELENGTH)),
                         .channels = field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL),
                         .bitsPerChannel = field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)};
        const auto exif = field<toff_t>(TIFFTAG_EXIFIFD), gps = field<toff_t>(TIFFTAG_GPSIFD);
        const std::string xmp(block(TIFFTAG_XMLPACKET));
        copy<const char*>(ExifTags::Main, {TIFFTAG_MAKE, TIFFTAG_MODEL});
        copy<std::uint16_t>(ExifTags::Main, {TIFFTAG_ORIENTATION});
        if (exif != 0 && MAQUETTE_LOADED(library(), TIFFReadEXIFDirectory)(tiff_.get(), exif) != 0) {
            copy<float>(ExifTags::Exif,
                        {EXIFTAG_FOCALLENGTH, EXIFTAG_FOCALPLANEXRESOLUTION, EXIFTAG_DIGITALZOOMRATIO});
            copy<const char*>(ExifTags::Exif,
                              {EXIFTAG_DATETIMEORIGINAL, EXIFTAG_SUBSECTIMEORIGINAL, EXIFTAG_BODYSERIALNUMBER,
                               EXIFTAG_LENSSERIALNUMBER, EXIFTAG_LENSMODEL});
            copy<std::uint16_t>(ExifTags::Exif,
                                {EXIFTAG_FOCALLENGTHIN35MMFILM, EXIFTAG_FOCALPLANERESOLUTIONUNIT});
            copy<std::uint32_t>(ExifTags::Exif, {EXIFTAG_PIXELXDIMENSION, EXIFTAG_PIXELYDIMENSION});
        }
        if (exif != 0) copyShortDimensions(exif);
        if (gps != 0 && MAQUETTE_LOADED(library(), TIFFReadGPSDirectory)(tiff_.get(), gps) != 0) {
            copy<const char*>(ExifTags::Gps, {GPSTAG_LATITUDEREF, GPSTAG_LONGITUDEREF});
            copy<const double*>(ExifTags::Gps, {GPSTAG_LATITUDE, GPSTAG_LONGITUDE});
            copy<std::uint8_t>(ExifTags::Gps, {GPSTAG_ALTITUDEREF});
            copy<double>(ExifTags::Gps, {GPSTAG_ALTITUDE, GPSTAG_GPSHPOSITIONINGERROR});
        }
        applyExif(tags_, result);
        applyXmp(xmp, result);
        return result;
    }

    [[nodiscard]] Image<Rgba8> pixels() const {
        char cause[1024] = "";
        if (MAQUETTE_LOADED(library(), TIFFRGBAImageOK)(tiff_.get(), cause) == 0)
            file_.reject(std::string("the TIFF is of a rare kind (") + cause + ")");
        Image<Rgba8> image(int(field<std::uint32_t>(TIFFTAG_IMAGEWIDTH)),
                           int(field<std::uint32_t>(TIFFTAG_IMAGELENGTH)));
        // Asked for the file's own orientation, libtiff leaves the rows as they are stored.
        if (MAQUETTE_LOADED(library(), TIFFReadRGBAImageOriented)(
                tiff_.get(), image.width, image.height, reinterpret_cast<std::uint32_t*>(image.pixels.data()),
                field<std::uint16_t>(TIFFTAG_ORIENTATION), 1) == 0)
            file_.reject("the TIFF is damaged or cut off");
        // libtiff takes any fourth band for alpha, though it may be infrared or a saved selection.
        if (!hasAlpha())
            for (Rgba8& pixel : image.pixels) pixel.a = 255;
        alphaToMask(image);
        file_.applyProfile(block(TIFFTAG_ICCPROFILE), image);
        return image;
    }

    [[nodiscard]] bool visitSamples(const SampleVisit& visit) const {
        const int photometric = field<std::uint16_t>(TIFFTAG_PHOTOMETRIC),
                  channels = field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL);
        if ((photometric != PHOTOMETRIC_MINISBLACK && photometric != PHOTOMETRIC_RGB) ||
            (channels > 1 && field<std::uint16_t>(TIFFTAG_PLANARCONFIG) != PLANARCONFIG_CONTIG))
            return false;
        const int bits = field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE),
                  format = field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
        if (bits == 16 && format == SAMPLEFORMAT_UINT) return visitBlocks<std::uint16_t>(channels, visit);
        if (bits == 16 && format == SAMPLEFORMAT_INT) return visitBlocks<std::int16_t>(channels, visit);
        return bits == 32 && format == SAMPLEFORMAT_IEEEFP && channels == 1 &&
               visitBlocks<float>(channels, visit);
    }

private:
    [[nodiscard]] bool hasAlpha() const {
        std::uint16_t count = 0;
        const std::uint16_t* kinds = nullptr;
        return MAQUETTE_LOADED(library(), TIFFGetField)(tiff_.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds) !=
                   0 &&
               count > 0 && kinds[0] != EXTRASAMPLE_UNSPECIFIED;
    }

    /// The pixels are stored in tiles, or else they are read row by row.
    template <class Sample>
    [[nodiscard]] bool visitBlocks(int channels, const SampleVisit& visit) const {
        constexpr int kMostChannels = 16;
        const auto width = int(field<std::uint32_t>(TIFFTAG_IMAGEWIDTH)),
                   height = int(field<std::uint32_t>(TIFFTAG_IMAGELENGTH));
        const bool isTiled = MAQUETTE_LOADED(library(), TIFFIsTiled)(tiff_.get()) != 0;
        const int across = isTiled ? int(field<std::uint32_t>(TIFFTAG_TILEWIDTH)) : width;
        const int down = isTiled ? int(field<std::uint32_t>(TIFFTAG_TILELENGTH)) : 1;
        file_.checkSize(across, down);
        if (channels < 1 || channels > kMostChannels) return false;
        std::vector<float> row(std::size_t(across) * channels);
        std::vector<Sample> stored(row.size() * down);
        const bool isTransparent = channels > 1 && hasAlpha();
        for (int top = 0; top < height; top += down) {
            for (int left = 0; left < width; left += across) {
                if ((isTiled ? MAQUETTE_LOADED(library(), TIFFReadTile)(tiff_.get(), stored.data(), left, top,
                                                                        0, 0)
                             : MAQUETTE_LOADED(library(), TIFFReadScanline)(tiff_.get(), stored.data(), top,
                                                                            0)) < 0)
                    file_.reject("the TIFF is damaged or cut off");
                for (int y = top; y < std::min(top + down, height); ++y) {
                    std::copy_n(&stored[(y - top) * row.size()], row.size(), row.begin());
                    visit({left, y, std::min(across, width - left), channels, isTransparent && channels != 3,
                           row.data()});
                }
            }
        }
        return true;
    }

    template <class T>
    [[nodiscard]] T field(std::uint32_t tag) const {
        T value{};
        MAQUETTE_LOADED(library(), TIFFGetFieldDefaulted)(tiff_.get(), tag, &value);
        return value;
    }

    /// Valid until the directory changes.
    [[nodiscard]] std::string_view block(std::uint32_t tag) const {
        std::uint32_t size = 0;
        const char* bytes = nullptr;
        if (MAQUETTE_LOADED(library(), TIFFGetField)(tiff_.get(), tag, &size, &bytes) == 0) return {};
        return {bytes, size};
    }

    /// `T` is the type that libtiff has for these tags of the current directory.
    template <class T>
    void copy(ExifTags::Directory directory, std::initializer_list<int> wanted) {
        for (const int tag : wanted) {
            T value{};
            if (MAQUETTE_LOADED(library(), TIFFGetField)(tiff_.get(), tag, &value) == 0) continue;
            if constexpr (std::is_same_v<T, const char*>)
                tags_.addText(directory, tag, value);
            else if constexpr (std::is_same_v<T, const double*>)
                tags_.addNumbers(directory, tag, {value, value + ExifTags::kMostNumbers});
            else  // By way of its digits, a float of 8.8 mm stays 8.8, as in the same camera's JPEGs.
                tags_.addNumbers(directory, tag, {parseNumber(fmt::format("{}", value)).value_or(0)});
        }
    }

    /// Many cameras store these in 16 bits, which libtiff's table of EXIF tags refuses. Read with the table
    /// for GPS, they are unknown tags, which it takes as they come.
    void copyShortDimensions(toff_t exif) {
        if (MAQUETTE_LOADED(library(), TIFFReadGPSDirectory)(tiff_.get(), exif) == 0) return;
        for (const int tag : {EXIFTAG_PIXELXDIMENSION, EXIFTAG_PIXELYDIMENSION}) {
            std::uint32_t count = 0;
            const std::uint16_t* values = nullptr;
            if (MAQUETTE_LOADED(library(), TIFFFindField)(tiff_.get(), tag, TIFF_SHORT) != nullptr &&
                MAQUETTE_LOADED(library(), TIFFGetField)(tiff_.get(), tag, &count, &values) != 0 && count > 0)
                tags_.addNumbers(ExifTags::Exif, tag, {double(values[0])});
        }
    }

    const EncodedImage& file_;
    ExifTags tags_;
    MemoryFile memory_;
    std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_;
};

}  // namespace

PhotoInfo parseTiffInfo(const EncodedImage& file) {
    TiffReader reader(file);
    return reader.holdsSensorValues() ? parseRawInfo(file) : reader.info();
}

Image<Rgba8> decodeTiff(const EncodedImage& file, int minLongSide) {
    const TiffReader reader(file);
    return reader.holdsSensorValues() ? decodeRaw(file, minLongSide) : reader.pixels();
}

bool visitTiffSamples(const EncodedImage& file, const SampleVisit& visit) {
    return TiffReader(file).visitSamples(visit);
}

}  // namespace maquette
