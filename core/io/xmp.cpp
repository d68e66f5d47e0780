#include "core/io/xmp.h"

#include <map>
#include <pugixml.hpp>

#include "core/base/text.h"
#include "core/io/exif.h"
#include "core/io/gravity.h"

namespace maquette {
namespace {

using Names = std::initializer_list<const char*>;

/// A packet's simple properties, which may be attributes or elements, by their names in lower case. Makers
/// share names under prefixes of their own, so those are dropped.
class Properties : pugi::xml_tree_walker {
public:
    explicit Properties(std::string_view packet) {
        packet = packet.substr(std::min(packet.find('<'), packet.size()), kLongestXmp);
        pugi::xml_document document;
        document.load_buffer(packet.data(), packet.size(), pugi::parse_default, pugi::encoding_utf8);
        document.traverse(*this);
    }

    /// Of the first of these that is there.
    [[nodiscard]] std::string text(Names names) const {
        for (const char* name : names)
            if (const auto found = values_.find(lowerCase(name)); found != values_.end())
                return found->second;
        return {};
    }

    /// It may have a plus sign, or be a fraction.
    [[nodiscard]] std::optional<double> number(Names names) const {
        const std::string value = text(names);
        const std::size_t start = value.starts_with('+') ? 1 : 0, bar = value.find('/');
        const auto above = parseNumber(std::string_view(value).substr(start, bar - start));
        const double below = bar < value.size() ? parseNumber(value.substr(bar + 1)).value_or(0) : 1;
        return above && std::isfinite(*above / below) ? std::optional(*above / below) : std::nullopt;
    }

private:
    bool for_each(pugi::xml_node& node) override {
        add(node.name(), node.child_value());
        for (const pugi::xml_attribute& attribute : node.attributes())
            add(attribute.name(), attribute.value());
        return true;
    }

    void add(std::string_view name, std::string_view value) {
        if (std::string plain = printableText(value); !plain.empty())
            values_.try_emplace(lowerCase(name.substr(name.find(':') + 1)), std::move(plain));
    }

    std::map<std::string, std::string> values_;
};

void addCamera(const Properties& xmp, PhotoInfo& info) {
    if (info.make.empty()) info.make = xmp.text({"Make"});
    if (info.model.empty()) info.model = xmp.text({"Model"});
    if (info.serials.empty())
        info.serials = serialsOf({xmp.text({"BodySerialNumber", "SerialNumber", "CameraSerialNumber"}),
                                  xmp.text({"LensSerialNumber"}), xmp.text({"LensModel", "Lens"})});
    if (!info.timeS) info.timeS = secondsOf(xmp.text({"DateTimeOriginal", "DateCreated", "CreateDate"}));
    // DJI's, in pixels of the photo as it left the camera, whose middle the centre is.
    const double focalPerWidth = xmp.number({"CalibratedFocalLength"}).value_or(0) /
                                 (2 * xmp.number({"CalibratedOpticalCenterX"}).value_or(0));
    const double focalPx = focalPerWidth * maxOf(info.width, info.height);
    if (info.focalPx == 0 && isPlausibleFocal(focalPx, info)) info.focalPx = focalPx;
}

void addPosition(const Properties& xmp, PhotoInfo& info) {
    // The second spelling is DJI's.
    const auto latitude = xmp.number({"GpsLatitude"}),
               longitude = xmp.number({"GpsLongitude", "GpsLongtitude"});
    if (!info.gps && latitude && longitude && isOnGlobe(*latitude, *longitude))
        info.gps = {*latitude, *longitude};
    if (!info.gps) return;
    // The height above the take-off point gives the model its shape and its up as well as any.
    for (const char* name : {"AbsoluteAltitude", "RelativeAltitude"})
        if (const double height = xmp.number({name}).value_or(0);
            info.gps->altitudeM.value_or(0) == 0 && height != 0 && std::abs(height) < kHighestM)
            info.gps->altitudeM = height;
    if (xmp.number({"RtkFlag"}) == 0) return;  // Without a fix, the deviations are left over.
    const auto deviation = [&](Names names) { return statedDeviationM(xmp.number(names)); };
    const double east = deviation({"RtkStdLon", "GPSXYAccuracy"}),
                 north = deviation({"RtkStdLat", "GPSXYAccuracy"});
    if (east > 0 && north > 0) info.gps->acrossM = std::hypot(east, north) / std::sqrt(2.0);
    info.gps->heightM = deviation({"RtkStdHgt", "GPSZAccuracy"});
}

bool isWholePanorama(const Properties& xmp, const PhotoInfo& info) {
    constexpr double kRounding = 0.01;
    const auto isWhole = [&](const char* part, const char* whole) {
        const auto shown = xmp.number({part}), all = xmp.number({whole});
        return !shown || !all || *shown >= (1 - kRounding) * *all;
    };
    return lowerCase(xmp.text({"ProjectionType"})) == "equirectangular" &&
           std::abs(info.width - 2 * info.height) <= kRounding * info.width &&
           isWhole("CroppedAreaImageWidthPixels", "FullPanoWidthPixels") &&
           isWhole("CroppedAreaImageHeightPixels", "FullPanoHeightPixels");
}

void addGravity(const Properties& xmp, PhotoInfo& info) {
    if (info.isSpherical) {
        // A stitcher levels the panorama, whatever the gimbal did, and states what tilt is left.
        const auto pitch = xmp.number({"PosePitchDegrees"}), roll = xmp.number({"PoseRollDegrees"});
        info.down = pitch || roll ? std::optional(downAt(pitch.value_or(0), roll.value_or(0))) : std::nullopt;
    } else if (const auto pitch = xmp.number({"GimbalPitchDegree", "CameraPitchDegree"})) {
        info.down = downOfGimbal(*pitch, xmp.number({"GimbalRollDegree", "CameraRollDegree"}).value_or(0),
                                 xmp.number({"GimbalYawDegree", "CameraYawDegree"}).value_or(0), info);
    }
}

}  // namespace

void applyXmp(std::string_view packet, PhotoInfo& info) {
    if (packet.empty()) return;
    const Properties xmp(packet);
    addCamera(xmp, info);
    addPosition(xmp, info);
    info.isSpherical = isWholePanorama(xmp, info);
    addGravity(xmp, info);
}

}  // namespace maquette
