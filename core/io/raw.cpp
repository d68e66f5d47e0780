#include <libexif/exif-format.h>
#include <libraw/libraw.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "core/base/text.h"
#include "core/io/exif.h"
#include "core/io/image_codec.h"
#include "core/io/xmp.h"

namespace maquette {
namespace {

constexpr int kSubfileTypeTag = 254, kCompressionTag = 259, kPhotometricTag = 262, kMakeTag = 271,
              kDngVersionTag = 50706;
constexpr int kColorFilterArray = 32803, kPentaxCompression = 65535, kSubdirectoriesTag = 330;

std::optional<GpsPosition> positionOf(const libraw_gps_info_t& gps) {
    if (gps.gpsparsed == 0 || gps.latref == 0) return {};
    const auto degrees = [](const float* parts, bool negative) {
        return (parts[0] + parts[1] / 60.0 + parts[2] / 3600.0) * (negative ? -1 : 1);
    };
    const GpsPosition position{degrees(gps.latitude, gps.latref == 'S'),
                               degrees(gps.longitude, gps.longref == 'W'),
                               gps.altref == 1 || gps.altref == 3 ? -gps.altitude : gps.altitude};
    const bool plausible =
        isOnGlobe(position.latitudeDeg, position.longitudeDeg) && std::isfinite(gps.altitude);
    return plausible ? std::optional(position) : std::nullopt;
}

/// LibRaw calls this for each tag that it meets, with its stream at the value. Unlike libexif, it finds the
/// directories anywhere in a file, and in every maker's container.
void noteTag(void* tags, int tag, int format, int count, unsigned order, void* stream, INT64) {
    constexpr int kInExif = 0, kInGps = 5;  // In the tag's upper half.
    constexpr unsigned kBigEndian = 0x4d4d;
    const int directory = tag >> 16;
    if ((directory != kInExif && directory != kInGps) || format < EXIF_FORMAT_BYTE ||
        format > EXIF_FORMAT_DOUBLE || count < 1)
        return;
    std::array<char, kLongestTagText> bytes{};
    const std::size_t size =
        std::min(std::size_t(count) * exif_format_get_size(ExifFormat(format)), bytes.size());
    static_cast<LibRaw_abstract_datastream*>(stream)->read(bytes.data(), 1, size);
    static_cast<ExifTags*>(tags)->addStored(directory == kInGps ? ExifTags::Gps : ExifTags::Exif,
                                            tag & 0xffff, format, {bytes.data(), size}, order == kBigEndian);
}

class RawReader {
public:
    explicit RawReader(const EncodedImage& file) : file_(file), raw_(libraw_init(0), libraw_close) {
        if (!raw_) throw std::bad_alloc();
        const auto noteDamage = [](void* damaged, const char*, auto) { *static_cast<bool*>(damaged) = true; };
        libraw_set_dataerror_handler(raw_.get(), noteDamage, &damaged_);
        libraw_set_exifparser_handler(raw_.get(), noteTag, &tags_);
        // Older releases take the bytes as changeable, and only read them.
        check(libraw_open_buffer(raw_.get(), const_cast<char*>(file.bytes.data()), file.bytes.size()));
        file.checkSize(raw_->sizes.raw_width, raw_->sizes.raw_height);
        raw_->params.user_flip = 0;
    }

    [[nodiscard]] PhotoInfo info() {
        const int flip = raw_->sizes.flip;
        check(libraw_adjust_sizes_info_only(raw_.get()));
        PhotoInfo result{.format = PhotoFormat::Raw,
                         .width = raw_->sizes.iwidth,
                         .height = raw_->sizes.iheight,
                         .channels = 3,
                         .bitsPerChannel = 16};
        applyExif(tags_, result);
        result.orientation = flip == 3 ? 3 : flip == 5 ? 8 : flip == 6 ? 6 : 1;
        result.make = printableText(raw_->idata.make);
        result.model = printableText(raw_->idata.model);
        if (result.focalMm == 0 && raw_->other.focal_len > 0) result.focalMm = raw_->other.focal_len;
        if (result.equivalentMm == 0) result.equivalentMm = raw_->lens.FocalLengthIn35mmFormat;
        if (result.focalPx == 0) result.focalPx = focalFromEquivalent(result.equivalentMm, result);
        if (result.serials.empty())
            result.serials =
                serialsOf({printableText(raw_->shootinginfo.BodySerial), printableText(raw_->lens.LensSerial),
                           printableText(raw_->lens.Lens)});
        if (!result.gps) result.gps = positionOf(raw_->other.parsed_gps);
        if (raw_->idata.xmpdata != nullptr) applyXmp({raw_->idata.xmpdata, raw_->idata.xmplen}, result);
        return result;
    }

    void visitSamples(const SampleVisit& visit) {
        raw_->params.half_size = 1;
        raw_->params.output_bps = 16;
        const Developed developed = develop(1, 1);
        std::vector<std::uint16_t> stored(std::size_t{developed->width} * developed->colors);
        std::vector<float> row(stored.size());
        for (int y = 0; y < developed->height; ++y) {
            std::memcpy(stored.data(), &developed->data[0] + y * stored.size() * 2, stored.size() * 2);
            std::ranges::copy(stored, row.begin());
            visit({0, y, developed->width, developed->colors, false, row.data()});
        }
    }

    [[nodiscard]] Image<Rgba8> pixels(int minLongSide) {
        constexpr double kSrgbPower = 2.4, kSrgbToeSlope = 12.92;
        const libraw_image_sizes_t& sizes = raw_->sizes;
        raw_->params.half_size = minLongSide > 0 && sizes.width % 2 == 0 && sizes.height % 2 == 0 &&
                                 std::max(sizes.width, sizes.height) / 2 >= minLongSide;
        if (file_.levels.areSet())
            raw_->params.bright = float(0xffff / std::clamp(file_.levels.white, 256.0, 65535.0));
        const Developed developed = develop(kSrgbPower, kSrgbToeSlope);
        Image<Rgba8> image(developed->width, developed->height);
        const int step = developed->colors >= 3 ? 1 : 0;
        const unsigned char* samples = developed->data;
        for (Rgba8& pixel : image.pixels) {
            pixel = {samples[0], samples[step], samples[2 * step], 255};
            samples += developed->colors;
        }
        return image;
    }

private:
    using Developed = std::unique_ptr<libraw_processed_image_t, decltype(&libraw_dcraw_clear_mem)>;

    Developed develop(double power, double toeSlope) {
        constexpr int kPatternedPixelGrouping = 2;  // Demosaics several times faster than the default.
        // Where the camera states no balance, LibRaw would find one for each photo. Daylight is the same for
        // all.
        raw_->params.use_camera_wb = raw_->color.cam_mul[0] > 0 ? 1 : 0;
        raw_->params.user_qual = kPatternedPixelGrouping;
        raw_->params.gamm[0] = 1 / power;
        raw_->params.gamm[1] = toeSlope;
        // Either would let what a photo shows decide its exposure.
        raw_->params.no_auto_bright = 1;
        raw_->params.adjust_maximum_thr = 0;
        check(libraw_unpack(raw_.get()));
        if (damaged_) check(LIBRAW_DATA_ERROR);
        check(libraw_dcraw_process(raw_.get()));
        int status = 0;
        Developed developed(libraw_dcraw_make_mem_image(raw_.get(), &status), libraw_dcraw_clear_mem);
        if (!developed) check(status != 0 ? status : LIBRAW_UNSPECIFIED_ERROR);
        return developed;
    }

    void check(int status) const {
        if (status == LIBRAW_UNSUFFICIENT_MEMORY) throw std::bad_alloc();
        if (status != LIBRAW_SUCCESS)
            file_.reject("the RAW file is damaged, cut off or from a camera that LibRaw does not know (" +
                         lowerCase(libraw_strerror(status)) + ")");
    }

    const EncodedImage& file_;
    bool damaged_ = false;
    ExifTags tags_;
    std::unique_ptr<libraw_data_t, decltype(&libraw_close)> raw_;
};

}  // namespace

bool isRaw(std::string_view bytes) {
    for (const char* start : {"IIRO", "IIRS", "MMOR", "FUJIFILMCCD-RAW"})
        if (bytes.starts_with(start)) return true;
    if (bytes.size() < 12) return false;
    const bool isPanasonic = bytes.starts_with({"IIU\0", 4});
    const bool isCanon =
        bytes.substr(4, 8) == "ftypcrx " || (bytes.starts_with("II*") && bytes.substr(8, 2) == "CR");
    // The other makers use TIFF, whose first image is then the sensor's values or only a preview.
    const ExifTags tags(bytes);
    const bool startsWithPreview = tags.number(ExifTags::Main, kSubfileTypeTag) == 1 &&
                                   !tags.text(ExifTags::Main, kMakeTag).empty() &&
                                   tags.number(ExifTags::Main, kSubdirectoriesTag);
    return isPanasonic || isCanon || startsWithPreview || tags.number(ExifTags::Main, kDngVersionTag) ||
           tags.number(ExifTags::Main, kPhotometricTag) == kColorFilterArray ||
           tags.number(ExifTags::Main, kCompressionTag) == kPentaxCompression;
}

PhotoInfo parseRawInfo(const EncodedImage& file) {
    return RawReader(file).info();
}

Image<Rgba8> decodeRaw(const EncodedImage& file, int minLongSide) {
    return RawReader(file).pixels(minLongSide);
}

void visitRawSamples(const EncodedImage& file, const SampleVisit& visit) {
    RawReader(file).visitSamples(visit);
}

}  // namespace maquette
