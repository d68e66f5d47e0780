#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>

// jerror.h needs what jpeglib.h declares.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "core/base/error.h"
#include "core/io/color_profile.h"
#include "core/io/exif.h"
#include "core/io/image_codec.h"
#include "core/io/xmp.h"

namespace maquette {
namespace {

constexpr int kExifMarker = JPEG_APP0 + 1;  ///< XMP has it too.
constexpr int kProfileMarker = JPEG_APP0 + 2;
constexpr std::string_view kXmpPrefix = "http://ns.adobe.com/xap/1.0/";

/// Turns libjpeg's errors into a long jump, and keeps it from printing.
struct JumpOnError : jpeg_error_mgr {
    std::jmp_buf target{};

    JumpOnError() : jpeg_error_mgr{} {
        jpeg_std_error(this);
        error_exit = [](j_common_ptr state) {
            std::longjmp(static_cast<JumpOnError*>(state->err)->target, 1);
        };
        emit_message = [](j_common_ptr state, int level) {
            if (level < 0 && losesPixels(state)) state->err->error_exit(state);
        };
    }

    /// libjpeg only warns, and paints the rest grey. A baseline file that just lacks its end marker is whole.
    static bool losesPixels(j_common_ptr state) {
        const int code = state->err->msg_code;
        if (code == JWRN_HIT_MARKER || code == JWRN_MUST_RESYNC) return true;
        return code == JWRN_JPEG_EOF && reinterpret_cast<j_decompress_ptr>(state)->progressive_mode;
    }
};

/// Adobe's files, which are all that occur, store each ink inverted.
Rgba8 fromInks(Rgba8 inks, bool inverted) {
    const auto light = [&](int ink) { return inverted ? ink : 255 - ink; };
    const auto channel = [&](int ink) { return std::uint8_t((light(ink) * light(inks.a) + 127) / 255); };
    return {channel(inks.r), channel(inks.g), channel(inks.b), 255};
}

class JpegReader {
public:
    explicit JpegReader(const EncodedImage& file) : file_(file) { state_.err = &errors_; }
    JpegReader(const JpegReader&) = delete;
    ~JpegReader() { jpeg_destroy_decompress(&state_); }

    PhotoInfo info() {
        readHeader();
        PhotoInfo result{.format = PhotoFormat::Jpeg,
                         .width = int(state_.image_width),
                         .height = int(state_.image_height),
                         .channels = state_.num_components,
                         .bitsPerChannel = state_.data_precision};
        applyExif(ExifTags(segmentWith(kExifPrefix)), result);
        applyXmp(segmentWith(kXmpPrefix), result);
        return result;
    }

    Image<Rgba8> pixels(int minLongSide) {
        readHeader();
        const std::string profile = iccProfile();
        const bool inks = state_.jpeg_color_space == JCS_CMYK || state_.jpeg_color_space == JCS_YCCK;
        state_.out_color_space = inks ? JCS_CMYK : JCS_EXT_RGBA;
        state_.scale_denom = reduction(minLongSide);
        run([&] { jpeg_start_decompress(&state_); });
        Image<Rgba8> image(int(state_.output_width), int(state_.output_height));
        run([&] {
            while (state_.output_scanline < state_.output_height) {
                JSAMPROW row = &image(0, int(state_.output_scanline)).r;
                jpeg_read_scanlines(&state_, &row, 1);
            }
        });
        const bool areInverted = state_.saw_Adobe_marker != 0;
        if (!inks)
            file_.applyProfile(profile, image);
        else if (!convertInksToSrgb(profile, areInverted, image))
            for (Rgba8& pixel : image.pixels) pixel = fromInks(pixel, areInverted);
        return image;
    }

private:
    void readHeader() {
        run([&] {
            jpeg_create_decompress(&state_);
            jpeg_mem_src(&state_, file_.data(), file_.bytes.size());
            jpeg_save_markers(&state_, kExifMarker, 0xffff);
            jpeg_save_markers(&state_, kProfileMarker, 0xffff);
            jpeg_read_header(&state_, TRUE);
        });
        file_.checkSize(state_.image_width, state_.image_height);
    }

    [[nodiscard]] std::string_view segmentWith(std::string_view prefix) const {
        for (auto* marker = state_.marker_list; marker != nullptr; marker = marker->next) {
            const std::string_view block(reinterpret_cast<const char*>(marker->data), marker->data_length);
            if (block.starts_with(prefix)) return block;
        }
        return {};
    }

    std::string iccProfile() {
        JOCTET* bytes = nullptr;
        unsigned size = 0;
        run([&] { jpeg_read_icc_profile(&state_, &bytes, &size); });
        const std::unique_ptr<JOCTET, decltype(&std::free)> owner(bytes, std::free);
        if (owner) return {reinterpret_cast<const char*>(bytes), size};
        return namesAdobeRgb(ExifTags(segmentWith(kExifPrefix))) ? iccProfileOf(NamedSpace::AdobeRgb) : "";
    }

    [[nodiscard]] unsigned reduction(int minLongSide) const {
        const unsigned width = state_.image_width, height = state_.image_height;
        for (unsigned factor = 8; factor > 1 && minLongSide > 0; factor /= 2)
            if (width % factor == 0 && height % factor == 0 &&
                std::max(width, height) / factor >= unsigned(minLongSide))
                return factor;
        return 1;
    }

    template <class Calls>
    void run(const Calls& calls) {
        if (runsWithoutJump(errors_.target, calls)) return;
        char message[JMSG_LENGTH_MAX];
        errors_.format_message(reinterpret_cast<j_common_ptr>(&state_), message);
        file_.reject(std::string("the JPEG is damaged, cut off or of a rare kind (") + message + ")");
    }

    const EncodedImage& file_;
    JumpOnError errors_;
    jpeg_decompress_struct state_{};
};

struct JpegWriter {
    JumpOnError errors;
    jpeg_compress_struct state{};
    unsigned char* bytes = nullptr;
    unsigned long size = 0;

    JpegWriter() { state.err = &errors; }
    JpegWriter(const JpegWriter&) = delete;
    ~JpegWriter() {
        jpeg_destroy_compress(&state);
        std::free(bytes);
    }

    void start(int width, int height, int quality) {
        jpeg_create_compress(&state);
        jpeg_mem_dest(&state, &bytes, &size);
        state.image_width = width;
        state.image_height = height;
        state.input_components = 4;
        state.in_color_space = JCS_EXT_RGBA;
        jpeg_set_defaults(&state);
        jpeg_set_quality(&state, quality, TRUE);
        jpeg_start_compress(&state, TRUE);
    }
};

}  // namespace

PhotoInfo parseJpegInfo(const EncodedImage& file) {
    return JpegReader(file).info();
}

Image<Rgba8> decodeJpeg(const EncodedImage& file, int minLongSide) {
    return JpegReader(file).pixels(minLongSide);
}

std::string encodeJpeg(ImageView<const Rgba8> image, const JpegOptions& options) {
    const std::string exif = encodeExif(options, image.width, image.height);
    std::vector<Rgba8> row(image.width);
    JpegWriter writer;
    const bool written = runsWithoutJump(writer.errors.target, [&] {
        writer.start(image.width, image.height, options.quality);
        if (!exif.empty())
            jpeg_write_marker(&writer.state, kExifMarker, reinterpret_cast<const JOCTET*>(exif.data()),
                              unsigned(exif.size()));
        for (int y = 0; y < image.height; ++y) {
            for (int x = 0; x < image.width; ++x) row[x] = image(x, y);
            JSAMPROW samples = &row.front().r;
            jpeg_write_scanlines(&writer.state, &samples, 1);
        }
        jpeg_finish_compress(&writer.state);
    });
    require(written, "a JPEG has between 1 and 65,500 pixels a side");
    return {reinterpret_cast<const char*>(writer.bytes), writer.size};
}

}  // namespace maquette
