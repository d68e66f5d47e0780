#include "core/stereo/turntable.h"

#include <algorithm>

#include "core/base/statistics.h"
#include "core/surface/cut.h"

namespace maquette {
namespace {

/// A place belongs to the object if this share of the photos has it in view.
constexpr double kLeastViewShare = 0.6;
/// A watermark or a car's bonnet does not move either. But only with a turntable do nearly all the tie points
/// belong to one object.
constexpr double kLeastObjectShare = 0.8;
constexpr double kLeastBackdropShare = 0.1, kFewestBackdropPhotos = 4;

/// The fields of view of an even sample of the placed photos.
class Views {
public:
    explicit Views(const SparseModel& model) {
        std::vector<int> placed;
        for (int photo = 0; photo < int(model.photos.size()); ++photo)
            if (model.photos[photo].placed) placed.push_back(photo);
        for (const int photo : thinned(placed, 32)) {
            const Lensf lens = model.lensOf(photo).as<float>();
            views_.push_back({{lens.fx, lens.fy, lens.cx, lens.cy, lens.width, lens.height},
                              model.photos[photo].cameraFromWorld.as<float>()});
        }
    }

    [[nodiscard]] bool mostlyContain(Vec3f position) const {
        const auto count = std::count_if(views_.begin(), views_.end(), [&](const auto& view) {
            const Vec3f inCamera = view.second * position;
            return inCamera.z > 0 && view.first.contains(view.first.project(inCamera));
        });
        return double(count) >= kLeastViewShare * double(views_.size());
    }

private:
    std::vector<std::pair<Pinhole, Rigid3f>> views_;
};

}  // namespace

std::vector<Setting> TurntableOptions::settings() {
    return {choiceSetting(
        "cloud.turntable", turntable, {"auto", "on", "off"},
        "Keeps only what most photos have in view, for an object that turned before a background.")};
}

bool isTurntable(const SparseModel& model, int backdropPhotos) {
    if (backdropPhotos < maxOf(kFewestBackdropPhotos, kLeastBackdropShare * model.placedCount()))
        return false;
    const Views views(model);
    const auto onObject = std::count_if(model.points.begin(), model.points.end(), [&](const TiePoint& point) {
        return views.mostlyContain(point.position.as<float>());
    });
    return double(onObject) > kLeastObjectShare * double(model.points.size());
}

DeviceCloud withoutBackdrop(const SparseModel& model, const DeviceCloud& cloud) {
    const Views views(model);
    return partWhere(cloud, [&](Vec3f position) { return views.mostlyContain(position); });
}

}  // namespace maquette
