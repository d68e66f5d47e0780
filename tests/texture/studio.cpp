#include "tests/texture/studio.h"

#include <algorithm>

#include "core/synthetic/render.h"
#include "core/texture/color.h"
#include "core/texture/simplify.h"
#include "tests/support/solved.h"
#include "tests/texture/meshes.h"

namespace maquette::test {
namespace {

constexpr int kWidth = 320, kHeight = 240;

/// The first surface that a pixel sees. The floor goes on beyond the mesh.
Vec3f trace(const TextureCamera& camera, Vec2i pixel) {
    const Vec3f eye = camera.cameraFromWorld.centre();
    const Vec3f ray =
        transposedTimes(camera.cameraFromWorld.rotation,
                        homogeneous(camera.lens.unproject(pixel.as<float>() + Vec2f{0.5f, 0.5f})));
    const Vec3f onPlate = eye + ray * ((Studio::kPlateHeight - eye.z) / ray.z);
    const bool hitsPlate = maxOf(std::abs(onPlate.x), std::abs(onPlate.y)) < Studio::kPlateHalfWidth;
    return hitsPlate ? onPlate : eye - ray * (eye.z / ray.z);
}

}  // namespace

Studio::Studio(int floorCells) {
    addSheet(mesh, floorCells, [](float x, float y) { return Vec3f{x, y, 0}; });
    addSheet(mesh, 4, [](float x, float y) {
        return Vec3f{x * kPlateHalfWidth, y * kPlateHalfWidth, kPlateHeight};
    });
    for (int photo = 0; photo < 6; ++photo) {
        const Vec3d eye{1.5 * std::cos(photo * kPi / 3 + 0.2), 1.5 * std::sin(photo * kPi / 3 + 0.2), 2};
        cameras.push_back({photo, synthetic::centredLens(kWidth, kHeight, 260, -0.12).as<float>(),
                           synthetic::lookAt(eye, {eye.x / 10, eye.y / 10, 0}).as<float>()});
        photos.emplace_back(kWidth, kHeight);
        retouch(photo, [&](Vec2i at, Rgba8) { return toBytes(trueColor(trace(cameras[photo], at))); });
    }
}

Vec3f Studio::trueColor(Vec3f point) {
    if (point.z > kPlateHeight / 2) return {170, 40, 40};
    const float fine = 18 * std::sin(45 * point.x) * std::sin(45 * point.y);
    return {90 + 25 * std::sin(5 * point.x) + fine, 120 + fine, 110 + 25 * std::cos(7 * point.y) + fine};
}

void Studio::retouch(int photo, const std::function<Rgba8(Vec2i, Rgba8)>& change) {
    for (int y = 0; y < kHeight; ++y)
        for (int x = 0; x < kWidth; ++x) photos[photo](x, y) = change({x, y}, photos[photo](x, y));
}

void Studio::cover(int photo, Vec2f point, Rgba8 color) {
    retouch(photo, [&](Vec2i at, Rgba8 old) {
        return norm(trace(cameras[photo], at) - Vec3f{point.x, point.y, 0}) < 0.2f ? color : old;
    });
}

Studio::Result Studio::texture(Backend& backend, const TextureOptions& options, Watch watch) const {
    Result result;
    const DeviceMesh whole = simplified(backend, uploaded(backend, mesh), {});
    TextureSolver solver(
        backend, whole, cameras,
        {[&](int index) { return std::make_shared<DeviceImage<Rgba8>>(backend, photos[index]); },
         [&](Image<Rgba8> page) { result.pages.push_back(std::move(page)); }},
        options);
    while (!solver.finished()) result.steps.push_back(solver.step(watch));
    result.mesh = solver.result();
    result.figures = solver.figures();
    return result;
}

Vec3f Studio::Result::colorAtCentre(std::size_t face) const {
    const FaceTexture& own = mesh.faces[face];
    const Image<Rgba8>& page = pages.at(own.page);
    const Vec2f uv = (own.uvs[0] + own.uvs[1] + own.uvs[2]) / 3;
    return texture::PixelQuad(page.view(), {uv.x * float(page.width), uv.y * float(page.height)}).color();
}

std::vector<float> Studio::Result::errors(float gain) const {
    std::vector<float> all;
    for (std::size_t face = 0; face < mesh.faces.size(); ++face)
        all.push_back(norm(colorAtCentre(face) * gain - trueColor(centreOf(mesh.geometry, face))) /
                      std::sqrt(3.0f));
    std::ranges::sort(all);
    return all;
}

int Studio::Result::facesFrom(int photo) const {
    return int(std::ranges::count(mesh.faces, photo, &FaceTexture::photo));
}

}  // namespace maquette::test
