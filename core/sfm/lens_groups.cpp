#include "core/sfm/lens_groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/base/error.h"
#include "core/base/file_setting.h"
#include "core/sfm/given_intrinsics.h"

namespace maquette {
namespace {

/// Where no tag tells: a view of 45° across.
constexpr double kUsualFocalPerLongSide = 1.2;
/// Tags round focal lengths and zooms, so those within this share are the same.
constexpr double kTagRounding = 0.01;

/// With fewer photos in each, folders are moments or places rather than cameras.
constexpr std::size_t kFewestInAFolder = 3;

bool shareAZoom(const PhotoInfo& a, const PhotoInfo& b) {
    const auto close = [](double first, double second) {
        return std::abs(first - second) <= kTagRounding * first;
    };
    const bool sameOptics =
        a.focalMm > 0 && b.focalMm > 0 ? close(a.focalMm, b.focalMm) : close(a.focalPx, b.focalPx);
    return sameOptics && close(maxOf(a.digitalZoom, 1.0), maxOf(b.digitalZoom, 1.0)) &&
           (a.equivalentMm == 0 || b.equivalentMm == 0 || close(a.equivalentMm, b.equivalentMm));
}

bool hasShape(const PhotoInfo& info, Vec2i size) {
    return info.width > 0 && std::abs(double(info.width) * size.y / size.x - info.height) <= 1;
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
        if (hasShape(info, size)) return {lens.resized(info.width, info.height), LensSource::User};
    }
    // Some makers count a digital zoom into the focal length, and others do not.
    const double zoom = maxOf(info.digitalZoom, 1.0);
    const double focal = info.focalPx > 0 ? info.focalPx * std::sqrt(zoom)
                                          : kUsualFocalPerLongSide * std::max({info.width, info.height, 1});
    return {{.fx = focal,
             .fy = focal,
             .cx = info.width / 2.0,
             .cy = info.height / 2.0,
             .width = info.width,
             .height = info.height,
             .model = LensModel::SimplePinhole},
            info.focalPx > 0 && zoom < 1 + kTagRounding ? LensSource::Exif : LensSource::Guess};
}

void useCalibration(CameraPriors& priors, const Lensd& lens) {
    std::size_t used = 0;
    for (std::size_t i = 0; i < priors.lenses.size(); ++i) {
        const PhotoInfo size{.width = priors.lenses[i].width, .height = priors.lenses[i].height};
        if (!hasShape(size, {lens.width, lens.height})) continue;
        priors.lenses[i] = lens.resized(size.width, size.height);
        priors.sources[i] = LensSource::Calibration;
        ++used;
    }
    if (used == 0)
        throw Error({.code = "bad_setting",
                     .subject = "camera.lens_file",
                     .cause = fmt::format("it is for photos of {} by {} pixels, and none has that shape",
                                          lens.width, lens.height),
                     .remedy = "Give a calibration of this camera, turned as its sensor stores the photos."});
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
    return {given,
            choiceSetting("camera.sharing", sharing, {"auto", "one", "per_photo"},
                          "Which photos share a lens: by their tags and folders, all of one size, or none."),
            fileSetting("camera.lens_file", lensFile,
                        "A calibration in OpenCV's YAML, as --lens saves it; it is then held.")};
}

std::vector<int> camerasOf(const std::vector<PhotoInfo>& infos, const std::vector<std::string>& names) {
    std::vector<std::string> folders;
    for (const std::string& name : names) folders.push_back(name.substr(0, name.rfind('/') + 1));
    if (folders.empty() ||
        std::set(folders.begin(), folders.end()).size() * kFewestInAFolder > folders.size())
        folders.assign(infos.size(), "");
    std::map<std::tuple<int, int, std::string>, int> numbers;
    std::vector<int> cameras;
    for (const PhotoInfo& info : infos) {
        const std::string& own = info.serials.empty() ? folders[cameras.size()] : info.serials;
        const std::tuple key{info.width, info.height, info.make + '\n' + info.model + '\n' + own};
        cameras.push_back(numbers.emplace(key, int(numbers.size())).first->second);
    }
    return cameras;
}

CameraPriors cameraPriors(const std::vector<PhotoInfo>& infos, const CameraOptions& options,
                          const CameraHints& hints) {
    const std::vector<int> cameras = camerasOf(infos, hints.names);
    const auto shareALens = [&](int a, int b) {
        if (options.sharing == LensSharing::Auto)
            return cameras[a] == cameras[b] && shareAZoom(infos[a], infos[b]);
        return options.sharing == LensSharing::One && infos[a].width == infos[b].width &&
               infos[a].height == infos[b].height;
    };
    // A bare wall on the seam hides it, so the photos of one camera vote.
    std::vector<int> votesForSphere(infos.size()), firstOfLens;
    for (std::size_t photo = 0; photo < infos.size(); ++photo)
        votesForSphere[cameras[photo]] += infos[photo].isSpherical ? 2 : -1;
    CameraPriors priors;
    for (int photo = 0; photo < int(infos.size()); ++photo) {
        const auto same =
            std::ranges::find_if(firstOfLens, [&](int first) { return shareALens(first, photo); });
        priors.lensOfPhoto.push_back(int(same - firstOfLens.begin()));
        if (same != firstOfLens.end()) continue;
        firstOfLens.push_back(photo);
        const PhotoInfo& info = infos[photo];
        const bool isSphere = hints.model == CameraModel::Auto ? votesForSphere[cameras[photo]] > 0
                                                               : hints.model == CameraModel::Spherical;
        const auto [lens, source] =
            isSphere ? std::pair(Lensd::spherical(info.width, info.height), LensSource::Calibration)
                     : firstGuess(info, infos, options.intrinsics);
        priors.lenses.push_back(lens);
        priors.sources.push_back(source);
    }
    if (hints.calibration) useCalibration(priors, *hints.calibration);
    return priors;
}

}  // namespace maquette
