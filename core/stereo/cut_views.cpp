#include "core/stereo/cut_views.h"

#include <algorithm>
#include <utility>

#include "core/base/launch.h"
#include "core/stereo/undistort.h"
#include "core/stereo/undistort_kernel.h"

namespace maquette {
namespace {

/// From a view's axis to its side. Further out a pinhole spends its pixels on stretching.
constexpr double kHalfView = radians(50.0);
/// Of two neighbouring views, so that a matching window on the seam lies whole in one.
constexpr double kOverlap = radians(10.0);
/// Up to here two views side by side are enough; beyond, one looks ahead and others aside.
constexpr double kWidestForAGrid = radians(75.0);
constexpr double kWidestFisheye = radians(100.0);

/// How a view is turned to the right and down, and half its width and height; as angles.
struct Aim {
    Vec2d turn, half{kHalfView, kHalfView};
};

std::vector<Aim> cubeAims() {
    return {{{0, 0}}, {{kPi / 2, 0}}, {{kPi, 0}}, {{-kPi / 2, 0}}, {{0, kPi / 2}}, {{0, -kPi / 2}}};
}

/// From the axis to the frame's farther side, along each direction.
Vec2d reachOf(const Lensd& lens) {
    const Vec2d side{maxOf(lens.cx, lens.width - lens.cx) / lens.fx,
                     maxOf(lens.cy, lens.height - lens.cy) / lens.fy};
    return lowest(Vec2d{lens.undistort({side.x, 0}).x, lens.undistort({0, side.y}).y},
                  Vec2d{kWidestFisheye, kWidestFisheye});
}

std::vector<Aim> gridAims(Vec2d reach) {
    std::vector<Aim> aims{{{}, reach}};
    for (int axis = 0; axis < 2; ++axis) {
        if (reach[axis] <= kHalfView) continue;
        for (std::size_t i = 0, count = aims.size(); i < count; ++i) {
            aims[i].half[axis] = (reach[axis] + kOverlap) / 2;
            aims[i].turn[axis] = aims[i].half[axis] - reach[axis];
            aims.push_back(aims[i]);
            aims.back().turn[axis] *= -1;
        }
    }
    return aims;
}

std::vector<Aim> crossAims(Vec2d reach) {
    const Vec2d middle = lowest(reach, Vec2d{kHalfView, kHalfView});
    std::vector<Aim> aims{{{}, middle}};
    for (int axis = 0; axis < 2; ++axis) {
        if (reach[axis] < kHalfView + kOverlap) continue;
        for (const double sign : {-1, 1}) {
            Aim& aim = aims.emplace_back(Aim{{}, middle});
            aim.half[axis] = (reach[axis] - kHalfView + kOverlap) / 2;
            aim.turn[axis] = sign * (reach[axis] - aim.half[axis]);
        }
    }
    return aims;
}

std::vector<Aim> aimsFor(const Lensd& lens) {
    if (lens.model == LensModel::Spherical) return cubeAims();
    const Vec2d reach = reachOf(lens);
    return maxOf(reach.x, reach.y) <= kWidestForAGrid ? gridAims(reach) : crossAims(reach);
}

/// `firstViews` has one more entry than there are photos.
std::vector<Observation> trackInViews(const std::vector<Observation>& track, const CutModel& cut,
                                      const std::vector<int>& firstViews) {
    std::vector<Observation> inViews;
    for (const Observation& seen : track) {
        for (int view = firstViews[seen.photo]; view < firstViews[seen.photo + 1]; ++view) {
            const ViewCut* const own = cut.cuts[view].get();
            if (own == nullptr) {
                inViews.push_back({view, seen.keypoint, seen.pixel});
                continue;
            }
            const Vec3f ray =
                transposedTimes(own->photoFromView, own->lens.bearing(seen.pixel.as<double>())).as<float>();
            if (ray.z > 0 && own->camera.contains(own->camera.project(ray)))
                inViews.push_back({view, seen.keypoint, own->camera.project(ray)});
        }
    }
    return inViews;
}

}  // namespace

std::vector<ViewCut> cutsOf(const Lensd& lens) {
    if (!lens.isWide()) return {};
    std::vector<ViewCut> cuts;
    for (const Aim& aim : aimsFor(lens)) {
        const auto side = [&](double half) {
            return int(clampTo(2 * lens.fx * std::tan(half), 2.0, 2.0 * lens.width));
        };
        const int width = side(aim.half.x), height = side(aim.half.y);
        cuts.push_back(
            {int(cuts.size()),
             lens,
             rotationFromAxisAngle(Vec3d{0, aim.turn.x, 0}) * rotationFromAxisAngle(Vec3d{-aim.turn.y, 0, 0}),
             {float(lens.fx), float(lens.fx), float(width) / 2, float(height) / 2, width, height}});
    }
    return cuts;
}

CutModel cutIntoViews(SparseModel model) {
    const std::vector<PhotoPose> photos = std::exchange(model.photos, {});
    const std::vector<Lensd> lenses = std::exchange(model.lenses, {});
    CutModel cut{std::move(model)};
    std::vector<int> firstLenses, firstViews{0};
    std::vector<std::shared_ptr<const ViewCut>> cutOfLens;
    for (const Lensd& lens : lenses) {
        firstLenses.push_back(int(cutOfLens.size()));
        for (const ViewCut& one : cutsOf(lens)) {
            cut.model.lenses.push_back(lensOf(one.camera));
            cutOfLens.push_back(std::make_shared<const ViewCut>(one));
        }
        if (lens.isWide()) continue;
        cut.model.lenses.push_back(lens);
        cutOfLens.emplace_back();
    }
    firstLenses.push_back(int(cutOfLens.size()));
    for (int photo = 0; photo < int(photos.size()); ++photo) {
        const PhotoPose& pose = photos[photo];
        for (int lens = firstLenses[pose.lens]; lens < firstLenses[pose.lens + 1]; ++lens) {
            const auto& own = cut.cuts.emplace_back(cutOfLens[lens]);
            cut.photoOfView.push_back(photo);
            cut.model.photos.push_back(
                {true, lens,
                 own ? Rigid3d{transposed(own->photoFromView), {}} * pose.cameraFromWorld
                     : pose.cameraFromWorld});
        }
        firstViews.push_back(int(cut.cuts.size()));
    }
    if (std::ranges::none_of(lenses, &Lensd::isWide)) return cut;
    for (TiePoint& point : cut.model.points) point.track = trackInViews(point.track, cut, firstViews);
    return cut;
}

DeviceImage<Rgba8> cutOut(const DeviceImage<Rgba8>& photo, const ViewCut& cut) {
    Backend& backend = *photo.pixels.backend();
    const auto reduced = [&](int side) {
        return maxOf(2, int(std::lround(double(side) * photo.width / cut.lens.width)));
    };
    const Pinhole camera = cut.camera.resized(reduced(cut.camera.width), reduced(cut.camera.height));
    DeviceImage<Rgba8> view(backend, camera.width, camera.height);
    forEachPixel(backend, camera.width, camera.height,
                 stereo::CutOut{{photo.view(),
                                 cut.lens.resized(photo.width, photo.height).as<float>(),
                                 camera,
                                 {0.5f, 0.5f},
                                 view.view()},
                                cut.photoFromView.as<float>()});
    return view;
}

}  // namespace maquette
