#include "core/stereo/turntable.h"

#include <algorithm>
#include <bitset>

#include "core/base/lens_forms.h"
#include "core/base/placed_photos.h"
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
/// A still background has no tie points, and surrounds the object, which may reach out of the frame along one
/// side and round its corners. A scene behind lettering fills half of the rim even below a level horizon.
constexpr double kMostRimShare = 0.4;

/// The share of the frame's rim in which the typical photo has tie points.
double tiedShareOfRim(const SparseModel& model) {
    constexpr int kGrid = 10, kRimCells = 4 * (kGrid - 1);
    std::vector<std::bitset<std::size_t{kGrid} * kGrid>> tied(model.photos.size());
    for (const TiePoint& point : model.points) {
        for (const Observation& seen : point.track) {
            const Lensd& lens = model.lensOf(seen.photo);
            const int column = clampTo(int(seen.pixel.x * kGrid / float(lens.width)), 0, kGrid - 1);
            const int row = clampTo(int(seen.pixel.y * kGrid / float(lens.height)), 0, kGrid - 1);
            if (minOf(row, column) == 0 || maxOf(row, column) == kGrid - 1)
                tied[seen.photo].set(row * kGrid + column);
        }
    }
    return quantile(tied, 0.5, [](const auto& cells) { return double(cells.count()) / kRimCells; });
}

/// The fields of view of an even sample of the placed photos.
class Views {
public:
    explicit Views(const SparseModel& model) {
        constexpr std::size_t kSample = 32;  // Every point of a cloud is tested against each.
        for (const int photo : thinned(placedIn(model), kSample)) {
            views_.push_back(
                {pinholeOf(model.lensOf(photo)), model.photos[photo].cameraFromWorld.as<float>()});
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
    if (tiedShareOfRim(model) > kMostRimShare) return false;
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
