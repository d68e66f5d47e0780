#include "core/io/exif.h"

#include <fmt/core.h>
#include <libexif/exif-data.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "core/base/text.h"
#include "core/io/gravity.h"

namespace maquette {
namespace {

namespace chrono = std::chrono;

constexpr double kFullFrameWidthMm = 36, kFullFrameDiagonalMm = 43.267;
/// Values of the tag FocalPlaneResolutionUnit. Any other stands for inches.
constexpr int kCentimetres = 3, kMillimetres = 4, kMicrometres = 5;

class TagWriter {
public:
    TagWriter() : data_(exif_data_new(), exif_data_unref) {
        if (!data_) throw std::bad_alloc();
    }

    [[nodiscard]] std::string save() const {
        unsigned char* bytes = nullptr;
        unsigned size = 0;
        exif_data_save_data(data_.get(), &bytes, &size);
        const std::unique_ptr<unsigned char, decltype(&std::free)> owner(bytes, std::free);
        return {reinterpret_cast<const char*>(bytes), size};
    }

    void addByte(ExifIfd directory, int tag, bool value) {
        *add(directory, tag, EXIF_FORMAT_BYTE, 1) = value;
    }
    void addShort(ExifIfd directory, int tag, int value) {
        exif_set_short(add(directory, tag, EXIF_FORMAT_SHORT, 1), order(), ExifShort(value));
    }
    void addText(ExifIfd directory, int tag, const std::string& value) {
        if (value.empty()) return;
        std::memcpy(add(directory, tag, EXIF_FORMAT_ASCII, value.size() + 1), value.data(), value.size());
    }
    void addRationals(ExifIfd directory, int tag, std::initializer_list<double> values) {
        constexpr ExifLong kDenominator = 10'000;
        unsigned char* at = add(directory, tag, EXIF_FORMAT_RATIONAL, values.size());
        for (const double value : values) {
            exif_set_rational(at, order(), {ExifLong(std::llround(value * kDenominator)), kDenominator});
            at += exif_format_get_size(EXIF_FORMAT_RATIONAL);
        }
    }

private:
    [[nodiscard]] ExifByteOrder order() const { return exif_data_get_byte_order(data_.get()); }
    /// Returns the new entry's zeroed bytes.
    unsigned char* add(ExifIfd directory, int tag, ExifFormat format, std::size_t count) {
        const std::unique_ptr<ExifEntry, decltype(&exif_entry_unref)> entry(exif_entry_new(),
                                                                            exif_entry_unref);
        if (!entry) throw std::bad_alloc();
        entry->tag = ExifTag(tag);
        entry->format = format;
        entry->components = count;
        entry->size = unsigned(count * exif_format_get_size(format));
        entry->data = static_cast<unsigned char*>(std::calloc(entry->size, 1));
        if (entry->data == nullptr) throw std::bad_alloc();
        exif_content_add_entry(data_->ifd[directory], entry.get());
        return entry->data;
    }

    std::unique_ptr<ExifData, decltype(&exif_data_unref)> data_;
};

/// The resolution tag describes the image as it left the camera, whose size EXIF records too. So the two
/// give the sensor's size even after the photo has been resized.
double sensorLongSideMm(const ExifTags& tags, const PhotoInfo& info) {
    const auto value = [&](int tag) { return tags.number(ExifTags::Exif, tag).value_or(0); };
    const double pixelsPerUnit = value(EXIF_TAG_FOCAL_PLANE_X_RESOLUTION);
    if (pixelsPerUnit <= 0) return 0;
    const double unit = value(EXIF_TAG_FOCAL_PLANE_RESOLUTION_UNIT);
    const double unitMm = unit == kCentimetres   ? 10
                          : unit == kMillimetres ? 1
                          : unit == kMicrometres ? 0.001
                                                 : 25.4;
    const double recorded = std::max(value(EXIF_TAG_PIXEL_X_DIMENSION), value(EXIF_TAG_PIXEL_Y_DIMENSION));
    return (recorded > 0 ? recorded : std::max(info.width, info.height)) / pixelsPerUnit * unitMm;
}

/// An editor that resizes a photo may record the new size and keep the old resolution, which gives a sensor
/// that nobody makes. Small sensors come in every size.
bool isSizeOfASensor(double longSideMm) {
    constexpr std::array<Vec2d, 8> kMade{
        {{2, 10.8}, {12.4, 13.6}, {17, 17.8}, {18.5, 19}, {20.5, 24.5}, {26.5, 29.5}, {35, 39}, {43, 56}}};
    return std::ranges::any_of(kMade,
                               [&](Vec2d range) { return longSideMm >= range.x && longSideMm <= range.y; });
}

double focalInPixels(const ExifTags& tags, const PhotoInfo& info) {
    const double longSide = std::max(info.width, info.height);
    const double byEquivalent = focalFromEquivalent(info.equivalentMm, info);
    const double sensorMm = sensorLongSideMm(tags, info);
    constexpr double kSmallestMm = 2, kLargestMm = 70;  // From a phone's to a frame of roll film.
    const double bySensor =
        sensorMm > kSmallestMm && sensorMm < kLargestMm ? info.focalMm / sensorMm * longSide : 0;
    if (!isPlausibleFocal(byEquivalent, info))
        return isPlausibleFocal(bySensor, info) && isSizeOfASensor(sensorMm) ? bySensor : 0;
    // The sensor's size is the more exact of the two, but an editor that updates only some tags spoils it.
    constexpr double kAgreement = 0.05;  // The equivalent is stated in whole millimetres.
    return std::abs(bySensor / byEquivalent - 1) < kAgreement ? bySensor : byEquivalent;
}

std::optional<double> angleOf(const ExifTags& tags, int tag, int hemisphereTag, char negative) {
    const auto whole = tags.number(ExifTags::Gps, tag);
    if (!whole) return {};
    const double angle = *whole + tags.number(ExifTags::Gps, tag, 1).value_or(0) / 60 +
                         tags.number(ExifTags::Gps, tag, 2).value_or(0) / 3600;
    return tags.text(ExifTags::Gps, hemisphereTag).starts_with(negative) ? -angle : angle;
}

std::optional<GpsPosition> positionOf(const ExifTags& tags) {
    const auto latitude = angleOf(tags, EXIF_TAG_GPS_LATITUDE, EXIF_TAG_GPS_LATITUDE_REF, 'S');
    const auto longitude = angleOf(tags, EXIF_TAG_GPS_LONGITUDE, EXIF_TAG_GPS_LONGITUDE_REF, 'W');
    if (!latitude || !longitude || !isOnGlobe(*latitude, *longitude)) return {};
    auto altitude = tags.number(ExifTags::Gps, EXIF_TAG_GPS_ALTITUDE);
    // Below the ellipsoid, or below the sea.
    const double reference = tags.number(ExifTags::Gps, EXIF_TAG_GPS_ALTITUDE_REF).value_or(0);
    if (altitude && (reference == 1 || reference == 3)) altitude = -*altitude;
    // The tag is a distance on the level, and so holds both axes.
    const double errorM = statedDeviationM(tags.number(ExifTags::Gps, EXIF_TAG_GPS_H_POSITIONING_ERROR));
    return GpsPosition{*latitude, *longitude, altitude, errorM / std::sqrt(2.0)};
}

std::optional<double> timeOf(const ExifTags& tags) {
    for (const auto& [whole, fraction] :
         {std::pair{EXIF_TAG_DATE_TIME_ORIGINAL, EXIF_TAG_SUB_SEC_TIME_ORIGINAL},
          {EXIF_TAG_DATE_TIME_DIGITIZED, EXIF_TAG_SUB_SEC_TIME_DIGITIZED}})
        if (const auto time =
                secondsOf(tags.text(ExifTags::Exif, whole) + '.' + tags.text(ExifTags::Exif, fraction)))
            return time;
    return {};
}

void addTime(TagWriter& tags, double timeS) {
    const chrono::sys_time<chrono::microseconds> time{chrono::microseconds(std::llround(timeS * 1e6))};
    const chrono::year_month_day date{chrono::floor<chrono::days>(time)};
    const chrono::hh_mm_ss clock{time - chrono::floor<chrono::days>(time)};
    tags.addText(EXIF_IFD_EXIF, EXIF_TAG_DATE_TIME_ORIGINAL,
                 fmt::format("{:04}:{:02}:{:02} {:02}:{:02}:{:02}", int(date.year()), unsigned(date.month()),
                             unsigned(date.day()), clock.hours().count(), clock.minutes().count(),
                             clock.seconds().count()));
    tags.addText(EXIF_IFD_EXIF, EXIF_TAG_SUB_SEC_TIME_ORIGINAL,
                 fmt::format("{:06}", clock.subseconds().count()));
}

void addPosition(TagWriter& tags, const GpsPosition& gps) {
    const auto addAngle = [&](int tag, double angle) {
        const double seconds = std::abs(angle) * 3600;
        tags.addRationals(
            EXIF_IFD_GPS, tag,
            {std::floor(seconds / 3600), std::floor(std::fmod(seconds, 3600) / 60), std::fmod(seconds, 60)});
    };
    tags.addText(EXIF_IFD_GPS, EXIF_TAG_GPS_LATITUDE_REF, gps.latitudeDeg < 0 ? "S" : "N");
    addAngle(EXIF_TAG_GPS_LATITUDE, gps.latitudeDeg);
    tags.addText(EXIF_IFD_GPS, EXIF_TAG_GPS_LONGITUDE_REF, gps.longitudeDeg < 0 ? "W" : "E");
    addAngle(EXIF_TAG_GPS_LONGITUDE, gps.longitudeDeg);
    if (!gps.altitudeM) return;
    tags.addByte(EXIF_IFD_GPS, EXIF_TAG_GPS_ALTITUDE_REF, *gps.altitudeM < 0);
    tags.addRationals(EXIF_IFD_GPS, EXIF_TAG_GPS_ALTITUDE, {std::abs(*gps.altitudeM)});
}

}  // namespace

double focalFromEquivalent(double equivalentMm, const PhotoInfo& info) {
    // A picture wider than 3:2 is cut from a 4:3 sensor, and the equivalent is that of the whole sensor.
    constexpr double kWiderThan3To2 = 1.55;
    const double longSide = std::max(info.width, info.height), shortSide = std::min(info.width, info.height);
    const double diagonal =
        std::hypot(longSide, longSide > kWiderThan3To2 * shortSide ? 0.75 * longSide : shortSide);
    return equivalentMm / kFullFrameDiagonalMm * diagonal;
}

bool isPlausibleFocal(double focalPx, const PhotoInfo& info) {
    const double longSide = std::max(info.width, info.height);
    constexpr double kWidest = 0.15, kLongest = 60;  // On 35 mm film, from 5 mm to over 2 m.
    return focalPx > kWidest * longSide && focalPx < kLongest * longSide;
}

double statedDeviationM(std::optional<double> stated) {
    constexpr double kLeastM = 1e-4, kMostM = 1e5;
    return stated && *stated >= kLeastM && *stated <= kMostM ? *stated : 0;
}

std::string serialsOf(std::vector<std::string> parts) {
    std::erase(parts, "");
    return joined(parts, " / ");
}

std::optional<double> secondsOf(const std::string& dateAndTime) {
    unsigned y = 0, m = 0, d = 0, hour = 0, minute = 0, second = 0;
    char fraction[12] = "0.";
    if (std::sscanf(dateAndTime.c_str(), "%4u%*1[-:]%2u%*1[-:]%2u%*1[ T]%2u:%2u:%2u.%9[0-9]", &y, &m, &d,
                    &hour, &minute, &second, fraction + 2) < 6)
        return {};
    const chrono::year_month_day date{chrono::year(int(y)), chrono::month(m), chrono::day(d)};
    if (!date.ok() || hour > 24 || minute > 59 || second > 60) return {};
    return double(chrono::sys_seconds(chrono::sys_days(date)).time_since_epoch().count()) + 3600 * hour +
           60 * minute + second + parseNumber(fraction).value_or(0);
}

void applyExif(const ExifTags& tags, PhotoInfo& info) {
    const double orientation = tags.number(ExifTags::Main, EXIF_TAG_ORIENTATION).value_or(1);
    info.orientation = orientation >= 1 && orientation <= 8 ? int(orientation) : 1;
    info.make = tags.text(ExifTags::Main, EXIF_TAG_MAKE);
    info.model = tags.text(ExifTags::Main, EXIF_TAG_MODEL);
    const auto amount = [&](int tag) { return std::max(0.0, tags.number(ExifTags::Exif, tag).value_or(0)); };
    info.focalMm = amount(EXIF_TAG_FOCAL_LENGTH);
    info.equivalentMm = amount(EXIF_TAG_FOCAL_LENGTH_IN_35MM_FILM);
    info.digitalZoom = amount(EXIF_TAG_DIGITAL_ZOOM_RATIO);
    info.focalPx = focalInPixels(tags, info);
    info.gps = positionOf(tags);
    info.serials = serialsOf({tags.text(ExifTags::Exif, EXIF_TAG_BODY_SERIAL_NUMBER),
                              tags.text(ExifTags::Exif, EXIF_TAG_LENS_SERIAL_NUMBER),
                              tags.text(ExifTags::Exif, EXIF_TAG_LENS_MODEL)});
    info.timeS = timeOf(tags);
    info.down = downOfMakerNote(tags.makerNote(), info);
}

bool namesAdobeRgb(const ExifTags& tags) {
    return tags.number(ExifTags::Exif, EXIF_TAG_COLOR_SPACE) != 1 &&
           tags.text(ExifTags::Interoperability, EXIF_TAG_INTEROPERABILITY_INDEX) == "R03";
}

std::string encodeExif(const JpegOptions& options, int width, int height) {
    if (options.orientation == 1 && options.focalPx <= 0 && options.make.empty() && options.model.empty() &&
        !options.gps && !options.timeS)
        return {};
    TagWriter tags;
    tags.addText(EXIF_IFD_0, EXIF_TAG_MAKE, options.make);
    tags.addText(EXIF_IFD_0, EXIF_TAG_MODEL, options.model);
    tags.addShort(EXIF_IFD_0, EXIF_TAG_ORIENTATION, options.orientation);
    if (options.focalPx > 0) {
        const double pixelsPerMm = std::max(width, height) / kFullFrameWidthMm;
        tags.addRationals(EXIF_IFD_EXIF, EXIF_TAG_FOCAL_LENGTH, {options.focalPx / pixelsPerMm});
        tags.addShort(EXIF_IFD_EXIF, EXIF_TAG_PIXEL_X_DIMENSION, width);
        tags.addShort(EXIF_IFD_EXIF, EXIF_TAG_PIXEL_Y_DIMENSION, height);
        tags.addRationals(EXIF_IFD_EXIF, EXIF_TAG_FOCAL_PLANE_X_RESOLUTION, {pixelsPerMm * 10});
        tags.addRationals(EXIF_IFD_EXIF, EXIF_TAG_FOCAL_PLANE_Y_RESOLUTION, {pixelsPerMm * 10});
        tags.addShort(EXIF_IFD_EXIF, EXIF_TAG_FOCAL_PLANE_RESOLUTION_UNIT, kCentimetres);
    }
    if (options.gps) addPosition(tags, *options.gps);
    if (options.timeS) addTime(tags, *options.timeS);
    return tags.save();
}

}  // namespace maquette
