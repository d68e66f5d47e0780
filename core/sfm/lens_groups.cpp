#include "core/sfm/lens_groups.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/sfm/given_intrinsics.h"

namespace maquette {
namespace {

constexpr double kUsualFocalPerLongSide = 1.2;

bool shareALens(const PhotoInfo& a, const PhotoInfo& b, LensSharing sharing) {
    if (sharing == LensSharing::PerPhoto || a.width != b.width || a.height != b.height) return false;
    const auto close = [](double first, double second) { return std::abs(first - second) <= 0.01 * first; };
    const bool sameZoom =
        a.focalMm > 0 && b.focalMm > 0 ? close(a.focalMm, b.focalMm) : close(a.focalPx, b.focalPx);
    return sharing == LensSharing::One || (a.make == b.make && a.model == b.model && sameZoom);
}

/// The size, of those that photos have, that given intrinsics belong to: the nearest to their centre's.
Vec2i sizeFor(const std::vector<double>& intrinsics, const std::vector<PhotoInfo>& infos) {
    const auto gap = [&](const PhotoInfo& info) {
        if (info.width <= 0) return HUGE_VAL;
        return std::hypot(info.width - 2 * intrinsics[2], info.height - 2 * intrinsics[3]);
    };
    const PhotoInfo& nearest = *std::min_element(
        infos.begin(), infos.end(), [&](const auto& a, const auto& b) { return gap(a) < gap(b); });
    return {nearest.width, nearest.height};
}

std::pair<Lensd, LensSource> firstGuess(const PhotoInfo& info, const std::vector<PhotoInfo>& infos,
                                        const std::vector<double>& given) {
    if (!given.empty() && info.width > 0) {
        const Vec2i size = sizeFor(given, infos);
        const Pinhole camera{float(given[0]), float(given[1]), float(given[2]),
                             float(given[3]), size.x,          size.y};
        // The numbers are held, so they are not rescaled on a guess.
        if (const auto other = otherImageSizeOf(camera))
            throw otherImageSizeError(camera, *other, "camera.intrinsics");
        const Lensd lens{.fx = given[0],
                         .fy = given[1],
                         .cx = given[2],
                         .cy = given[3],
                         .width = size.x,
                         .height = size.y};
        const bool sameShape = std::abs(double(info.width) * size.y / size.x - info.height) <= 1;
        if (sameShape) return {lens.resized(info.width, info.height), LensSource::User};
    }
    const double focal =
        info.focalPx > 0 ? info.focalPx : kUsualFocalPerLongSide * std::max({info.width, info.height, 1});
    return {{.fx = focal,
             .fy = focal,
             .cx = info.width / 2.0,
             .cy = info.height / 2.0,
             .width = info.width,
             .height = info.height,
             .model = LensModel::SimplePinhole},
            info.focalPx > 0 ? LensSource::Exif : LensSource::Guess};
}

}  // namespace

std::vector<Setting> CameraOptions::settings() {
    Setting given = numbersSetting("camera.intrinsics", intrinsics, 4,
                                   "FX,FY,CX,CY in pixels, if they are known; they are then held.");
    given.set = [this, parse = given.set](const std::string& text) {
        parse(text);
        if (intrinsics.empty() || std::min(intrinsics[0], intrinsics[1]) > 0) return;
        throw Error({.code = "bad_setting",
                     .subject = "camera.intrinsics",
                     .cause = "a focal length is not above 0",
                     .remedy = "Give FX,FY,CX,CY in pixels."});
    };
    return {given, choiceSetting("camera.sharing", sharing, {"auto", "one", "per_photo"},
                                 "Which photos share a lens: by their EXIF, all of one size, or none.")};
}

CameraPriors cameraPriors(const std::vector<PhotoInfo>& infos, const CameraOptions& options) {
    CameraPriors priors;
    std::vector<const PhotoInfo*> firstOfLens;
    for (const PhotoInfo& info : infos) {
        const auto same = std::find_if(firstOfLens.begin(), firstOfLens.end(), [&](const PhotoInfo* first) {
            return shareALens(*first, info, options.sharing);
        });
        priors.lensOfPhoto.push_back(int(same - firstOfLens.begin()));
        if (same != firstOfLens.end()) continue;
        firstOfLens.push_back(&info);
        const auto [lens, source] = firstGuess(info, infos, options.intrinsics);
        priors.lenses.push_back(lens);
        priors.sources.push_back(source);
    }
    return priors;
}

}  // namespace maquette
