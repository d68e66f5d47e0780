#include "core/mend/sight.h"

#include "core/base/lens_forms.h"
#include "core/mend/screen.h"

namespace maquette::mend {
namespace {

constexpr int kSidePx = 800;
/// A model's outline is a little off, and matching needs a few pixels around what it measures.
constexpr int kMarginPx = 5;
constexpr float kDepthSlackPx = 3;

Screen drawn(const std::vector<Vec3f>& positions, const std::vector<Vec3i>& faces, const Lensd& lens,
             const Rigid3d& cameraFromMesh) {
    // Distortion may fold what lies far outside the frame back into it, so only this much more is drawn.
    constexpr double kBeyondCorners = 1.2;
    double reach = 0;
    for (const double x : {0, lens.width})
        for (const double y : {0, lens.height})
            reach = maxOf(reach, norm(lens.undistort({(x - lens.cx) / lens.fx, (y - lens.cy) / lens.fy})));
    Screen screen(positions, {lens.width, lens.height}, [&](Vec3f position) {
        const Vec3d p = cameraFromMesh * position.as<double>();
        if (!lens.faces(p) || norm(lens.flatten(p)) > kBeyondCorners * reach) return Screen::kOutOfView;
        const Vec2f pixel = lens.project(p).as<float>();
        return Vec3f{pixel.x, pixel.y, float(norm(p))};
    });
    // A face across a sphere's seam would span the whole picture.
    screen.draw(faces, lens.model == LensModel::Spherical ? float(lens.width) / 2 : Screen::kNoDepth);
    return screen;
}

}  // namespace

void countSightings(std::vector<float>& counts, const Geometry& mesh, const Lensd& lens,
                    const Rigid3d& cameraFromMesh) {
    const Lensd small = shrunkTo(lens, kSidePx);
    const Screen screen = drawn(mesh.positions, mesh.faces, small, cameraFromMesh);
    const Vec3f eye = cameraFromMesh.centre().as<float>();
    forAll(counts.size(), [&](std::size_t i) {
        const Vec3f p = screen.at(int(i));
        if (screen.holds(p) && dot(mesh.normals[i], eye - mesh.positions[i]) > 0 &&
            !screen.hides(p, kDepthSlackPx * p.z / float(small.fx)))
            ++counts[i];
    });
}

Image<std::uint8_t> silhouetteOf(const std::vector<Vec3f>& positions, const std::vector<Vec3i>& faces,
                                 const Lensd& lens, const Rigid3d& cameraFromMesh) {
    const Screen screen = drawn(positions, faces, shrunkTo(lens, kSidePx), cameraFromMesh);
    const Image<float>& depths = screen.depths();
    Image<std::uint8_t> wide(depths.width, depths.height), mask = wide;
    for (int y = 0; y < mask.height; ++y)
        for (int x = 0; x < mask.width; ++x)
            for (int step = -kMarginPx; step <= kMarginPx && depths(x, y) < Screen::kNoDepth; ++step)
                wide(clampTo(x + step, 0, mask.width - 1), y) = 255;
    for (int y = 0; y < mask.height; ++y)
        for (int step = -kMarginPx; step <= kMarginPx; ++step)
            for (int x = 0; x < mask.width; ++x) mask(x, y) |= wide(x, clampTo(y + step, 0, mask.height - 1));
    return mask;
}

}  // namespace maquette::mend
