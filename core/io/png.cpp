#include <png.h>

#include <algorithm>
#include <cstring>

#include "core/base/error.h"
#include "core/io/exif.h"
#include "core/io/image_codec.h"
#include "core/io/xmp.h"

namespace maquette {
namespace {

/// Turns libpng's errors into a long jump, and keeps it from printing.
struct JumpOnError {
    std::jmp_buf target{};
    std::string message;

    static void onError(png_structp state, png_const_charp text) {
        auto* self = static_cast<JumpOnError*>(png_get_error_ptr(state));
        self->message = text;
        std::longjmp(self->target, 1);
    }
    static void onWarning(png_structp, png_const_charp) {}
};

class PngReader {
public:
    explicit PngReader(const EncodedImage& file)
        : file_(file),
          rest_(file.bytes),
          state_(png_create_read_struct(PNG_LIBPNG_VER_STRING, &errors_, JumpOnError::onError,
                                        JumpOnError::onWarning)),
          header_(png_create_info_struct(state_)) {}
    PngReader(const PngReader&) = delete;
    ~PngReader() { png_destroy_read_struct(&state_, &header_, nullptr); }

    PhotoInfo info() {
        PhotoInfo result = readHeader();
        png_uint_32 size = 0;
        png_bytep block = nullptr;
        if (png_get_eXIf_1(state_, header_, &size, &block) != 0)
            applyExif(ExifTags({reinterpret_cast<const char*>(block), size}), result);
        png_textp texts = nullptr;
        for (int i = png_get_text(state_, header_, &texts, nullptr); i-- > 0;)
            if (std::string_view(texts[i].key) == "XML:com.adobe.xmp") applyXmp(texts[i].text, result);
        return result;
    }

    Image<Rgba8> colors() {
        readHeader();
        run([&] {
            png_set_expand(state_);
            png_set_scale_16(state_);
            png_set_gray_to_rgb(state_);
            png_set_add_alpha(state_, 0xff, PNG_FILLER_AFTER);
        });
        Image<Rgba8> image = readRows<Rgba8>();
        alphaToMask(image);
        png_charp name = nullptr;
        png_bytep profile = nullptr;
        png_uint_32 size = 0;
        if (int method = 0; png_get_iCCP(state_, header_, &name, &method, &profile, &size) != 0)
            file_.applyProfile({reinterpret_cast<const char*>(profile), size}, image);
        return image;
    }

    void visitSamples(const SampleVisit& visit) {
        const int channels = readHeader().channels;
        png_set_swap(state_);
        const Image<std::uint16_t> stored = readRows<std::uint16_t>(channels);
        std::vector<float> row(stored.width);
        for (int y = 0; y < stored.height; ++y) {
            std::copy_n(&stored(0, y), stored.width, row.begin());
            visit({0, y, stored.width / channels, channels, channels % 2 == 0, row.data()});
        }
    }

    Image<std::uint16_t> depths() {
        const PhotoInfo stored = readHeader();
        if (stored.channels != 1 || stored.bitsPerChannel != 16)
            throw Error({.code = "unreadable",
                         .subject = file_.name,
                         .cause = "it is not a 16-bit grey image",
                         .remedy = "Save depth images as 16-bit grey PNG."});
        png_set_swap(state_);
        return readRows<std::uint16_t>();
    }

private:
    PhotoInfo readHeader() {
        if (header_ == nullptr) throw std::bad_alloc();
        png_set_read_fn(state_, &rest_, [](png_structp state, png_bytep target, std::size_t count) {
            auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(state));
            if (count > rest.size()) png_error(state, "the data ends early");
            std::memcpy(target, rest.data(), count);
            rest.remove_prefix(count);
        });
        run([&] { png_read_info(state_, header_); });
        file_.checkSize(png_get_image_width(state_, header_), png_get_image_height(state_, header_));
        return {.format = PhotoFormat::Png,
                .width = int(png_get_image_width(state_, header_)),
                .height = int(png_get_image_height(state_, header_)),
                .channels = png_get_channels(state_, header_),
                .bitsPerChannel = png_get_bit_depth(state_, header_)};
    }

    template <class Pixel>
    Image<Pixel> readRows(int perPixel = 1) {
        Image<Pixel> image(perPixel * int(png_get_image_width(state_, header_)),
                           int(png_get_image_height(state_, header_)));
        run([&] {
            const int passes = png_set_interlace_handling(state_);
            png_read_update_info(state_, header_);
            if (png_get_rowbytes(state_, header_) != image.width * sizeof(Pixel))
                png_error(state_, "unexpected pixel layout");
            for (int pass = 0; pass < passes; ++pass)
                for (int y = 0; y < image.height; ++y)
                    png_read_row(state_, reinterpret_cast<png_bytep>(&image(0, y)), nullptr);
        });
        return image;
    }

    template <class Calls>
    void run(const Calls& calls) {
        if (!runsWithoutJump(errors_.target, calls))
            file_.reject("the PNG is damaged or cut off (" + errors_.message + ")");
    }

    const EncodedImage& file_;
    std::string_view rest_;
    JumpOnError errors_;
    png_structp state_;
    png_infop header_;
};

struct PngWriter {
    JumpOnError errors;
    std::string bytes;
    png_structp state =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, &errors, JumpOnError::onError, JumpOnError::onWarning);
    png_infop header = png_create_info_struct(state);

    PngWriter() = default;
    PngWriter(const PngWriter&) = delete;
    ~PngWriter() { png_destroy_write_struct(&state, &header); }

    void start(int width, int height, int bits, int colorType) {
        const auto append = [](png_structp self, png_bytep data, std::size_t count) {
            static_cast<std::string*>(png_get_io_ptr(self))->append(reinterpret_cast<char*>(data), count);
        };
        png_set_write_fn(state, &bytes, append, [](png_structp) {});
        png_set_compression_level(state, 2);  // Several times faster than the default, and a tenth larger.
        png_set_filter(state, 0, PNG_FILTER_UP);
        png_set_IHDR(state, header, width, height, bits, colorType, PNG_INTERLACE_NONE,
                     PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
        png_write_info(state, header);
        if (colorType == PNG_COLOR_TYPE_RGB) png_set_filler(state, 0, PNG_FILLER_AFTER);
        if (bits == 16) png_set_swap(state);
    }
};

template <class Pixel>
std::string encodeRows(ImageView<const Pixel> image, int bits, int colorType) {
    std::vector<Pixel> row(image.width);
    PngWriter writer;
    if (writer.header == nullptr) throw std::bad_alloc();
    const bool written = runsWithoutJump(writer.errors.target, [&] {
        writer.start(image.width, image.height, bits, colorType);
        for (int y = 0; y < image.height; ++y) {
            for (int x = 0; x < image.width; ++x) row[x] = image(x, y);
            png_write_row(writer.state, reinterpret_cast<png_bytep>(row.data()));
        }
        png_write_end(writer.state, nullptr);
    });
    require(written, "a PNG has between 1 and 1,000,000 pixels a side");
    return std::move(writer.bytes);
}

}  // namespace

PhotoInfo parsePngInfo(const EncodedImage& file) {
    return PngReader(file).info();
}

Image<Rgba8> decodePng(const EncodedImage& file, int) {
    return PngReader(file).colors();
}

Image<std::uint16_t> decodeDepthPng(const EncodedImage& file) {
    return PngReader(file).depths();
}

void visitPngSamples(const EncodedImage& file, const SampleVisit& visit) {
    PngReader(file).visitSamples(visit);
}

std::string encodePng(ImageView<const Rgba8> image) {
    bool opaque = true;
    for (int y = 0; y < image.height; ++y)
        for (int x = 0; x < image.width; ++x) opaque &= image(x, y).a == 255;
    return encodeRows(image, 8, opaque ? PNG_COLOR_TYPE_RGB : PNG_COLOR_TYPE_RGB_ALPHA);
}

std::string encodePng(ImageView<const std::uint8_t> image) {
    return encodeRows(image, 8, PNG_COLOR_TYPE_GRAY);
}

std::string encodePng(ImageView<const std::uint16_t> image) {
    return encodeRows(image, 16, PNG_COLOR_TYPE_GRAY);
}

}  // namespace maquette
