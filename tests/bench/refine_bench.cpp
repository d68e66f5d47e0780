// Refines a mesh against photos with known cameras, and measures it against the true surface:
//
//   bench-refine auto|cpu|cuda CAPTURE [MESH] [KEY=VALUE]...
//
// CAPTURE has images/ and truth/: a COLMAP model in metres, surface.ply, and visible.ply, points on the part
// of it that is scored. Without a MESH, the true surface is smoothed and then shaken by 0.5 mm.
#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "app/backends.h"
#include "core/base/error.h"
#include "core/base/kernel_profile.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "core/base/stopwatch.h"
#include "core/io/colmap.h"
#include "core/io/geometry_file.h"
#include "core/io/image_file.h"
#include "core/pipeline/graph/settings.h"
#include "core/raster/raster.h"
#include "core/refine/refine.h"
#include "core/stereo/undistort.h"
#include "core/surface/mesh_health.h"
#include "tests/support/solved.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

constexpr float kShakeM = 0.0005f, kFarM = 0.002f;

bool isLarge(const Geometry& mesh, Vec3i face) {
    const Vec3f corner = mesh.positions[face.x];
    return norm(mesh.positions[face.y] - corner) + norm(mesh.positions[face.z] - corner) > 10 * kFarM;
}

/// Three passes towards the neighbours' mean, which leave the corners of large faces alone; then noise.
Geometry smoothedAndShaken(Geometry mesh) {
    for (int pass = 0; pass < 3; ++pass) {
        std::vector<Vec3f> pulls(mesh.positions.size());
        std::vector<float> counts(mesh.positions.size());
        for (const Vec3i face : mesh.faces) {
            for (int k = 0; k < 3 && !isLarge(mesh, face); ++k) {
                pulls[face[k]] += mesh.positions[face[(k + 1) % 3]] - mesh.positions[face[k]];
                counts[face[k]] += 1;
            }
        }
        for (std::size_t i = 0; i < pulls.size(); ++i) mesh.positions[i] += pulls[i] / maxOf(counts[i], 1.0f);
    }
    Random random(1);
    for (Vec3f& position : mesh.positions)
        position += Vec3f{random.normal(), random.normal(), random.normal()} * kShakeM;
    return mesh;
}

float distanceTo(Vec3f point, Vec3f a, Vec3f b, Vec3f c) {
    const Vec3f normal = normalized(cross(b - a, c - a)), weights = barycentricAlong(a, b, c, point, normal);
    if (minOf(weights.x, minOf(weights.y, weights.z)) >= 0 && squaredNorm(normal) > 0)
        return std::abs(dot(point - a, normal));
    const auto toEdge = [&](Vec3f from, Vec3f edge) {
        return norm(point - from - edge * clampTo(dot(point - from, edge) / squaredNorm(edge), 0.0f, 1.0f));
    };
    return minOf(toEdge(a, b - a), minOf(toEdge(b, c - b), toEdge(c, a - c)));
}

/// From each point to the mesh; `kFarM` at most.
std::vector<float> distances(const std::vector<Vec3f>& points, const Geometry& mesh) {
    const auto cellOf = [](Vec3f p) { return (p / kFarM + Vec3f{512, 512, 512}).as<int>(); };
    const auto keyOf = [](Vec3i cell) { return cell.x + (cell.y << 10) + (cell.z << 20); };
    std::unordered_map<int, std::vector<int>> cells;
    for (const Vec3f point : points) cells[keyOf(cellOf(point))];
    for (int i = 0; i < int(mesh.faces.size()); ++i) {
        const Vec3f a = mesh.positions[mesh.faces[i].x], b = mesh.positions[mesh.faces[i].y],
                    c = mesh.positions[mesh.faces[i].z];
        const Vec3f margin{kFarM, kFarM, kFarM};
        const Vec3i low = cellOf(lowest(a, lowest(b, c)) - margin),
                    high = cellOf(highest(a, highest(b, c)) + margin);
        for (int z = low.z; z <= high.z; ++z)
            for (int y = low.y; y <= high.y; ++y)
                for (int x = low.x; x <= high.x; ++x)
                    if (const auto cell = cells.find(keyOf({x, y, z})); cell != cells.end())
                        cell->second.push_back(i);
    }
    std::vector<float> result(points.size(), kFarM);
    parallelFor(points.size(), [&](std::size_t i) {
        for (const int index : cells.at(keyOf(cellOf(points[i])))) {
            const Vec3i face = mesh.faces[index];
            result[i] = minOf(result[i], distanceTo(points[i], mesh.positions[face.x], mesh.positions[face.y],
                                                    mesh.positions[face.z]));
        }
    });
    return result;
}

std::string describe(const std::vector<Vec3f>& points, const Geometry& mesh) {
    std::vector<float> errors = distances(points, mesh);
    std::sort(errors.begin(), errors.end());
    double sum = 0;
    for (const float error : errors) sum += error;
    const auto within = double(std::lower_bound(errors.begin(), errors.end(), kShakeM) - errors.begin());
    return fmt::format("mean {:.4f} mm, median {:.4f} mm, {:.4f} within 0.5 mm, {} faces",
                       1e3 * sum / double(errors.size()), 1e3 * errors[errors.size() / 2],
                       within / double(errors.size()), mesh.faces.size());
}

/// Shaking hardly roughens a table of two faces, so `finePartOnly` leaves large faces out.
std::vector<Vec3f> scoredPoints(const fs::path& capture, bool finePartOnly) {
    const std::vector<Vec3f> all = readGeometry(capture / "truth/visible.ply").positions;
    std::vector<Vec3f> points;
    for (std::size_t i = 0; i < all.size(); i += ceilDiv<std::size_t>(all.size(), 30'000))
        points.push_back(all[i]);
    if (!finePartOnly) return points;
    Geometry fine = readGeometry(capture / "truth/surface.ply");
    std::erase_if(fine.faces, [&](Vec3i face) { return isLarge(fine, face); });
    const std::vector<float> gaps = distances(points, fine);
    std::vector<Vec3f> kept;
    for (std::size_t i = 0; i < points.size(); ++i)
        if (gaps[i] < kFarM / 1000) kept.push_back(points[i]);
    return kept;
}

std::vector<RefinePhoto> readPhotos(Backend& backend, const fs::path& capture, int longestSide) {
    const ColmapModel model = readColmap(capture / "truth");
    std::vector<RefinePhoto> photos(model.images.size());
    parallelFor(photos.size(), [&](std::size_t i) {
        const ColmapModel::Image& image = model.images[i];
        const Lensd& lens = model.cameras[image.camera].lens;
        const Pinhole camera = undistortedCamera(lens, longestSide);
        photos[i] = makeRefinePhoto(
            backend, undistort(backend, {backend, readPhoto(capture / "images" / image.name)}, lens, camera),
            camera, image.cameraFromWorld.as<float>());
    });
    return photos;
}

void benchmark(Backend& backend, const fs::path& capture, const std::vector<std::string>& arguments) {
    SettingValues values;
    Geometry start;
    for (const std::string& argument : arguments) {
        if (const std::size_t equals = argument.find('='); equals != std::string::npos)
            values[argument.substr(0, equals)] = argument.substr(equals + 1);
        else
            start = readGeometry(argument);
    }
    const bool shaken = start.faces.empty();
    if (shaken) start = smoothedAndShaken(readGeometry(capture / "truth/surface.ply"));
    RefineOptions options{.maxSize = longestSideFor(Quality::Normal)};
    assign(options.settings(), values);
    const std::vector<Vec3f> points = scoredPoints(capture, shaken);
    fmt::print("before: {}\n", describe(points, start));

    if (!options.enabled) return;
    std::vector<RefinePhoto> photos = readPhotos(backend, capture, options.maxSize);
    const DeviceMesh mesh{{backend, start.positions}, {}, {}, {backend, start.faces}};
    KernelProfile profile;
    if (values.contains("profile")) backend.setProfile(&profile);
    const Stopwatch stopwatch;
    const Geometry refined = download(test::refineMesh(backend, mesh, std::move(photos), options));
    const double seconds = stopwatch.seconds();
    backend.setProfile(nullptr);
    fmt::print("after:  {}; {}; {:.3f} s on {}\n{}", describe(points, refined),
               meshHealth(refined).sound() ? "sound" : "NOT SOUND", seconds, backend.deviceName(),
               values.contains("profile") ? profile.table() : "");
    if (values.contains("output")) writeGeometry(values.at("output"), refined);
}

}  // namespace
}  // namespace maquette

int main(int argc, char** argv) {
    if (argc < 3) {
        fmt::print(
            stderr,
            "usage: bench-refine auto|cpu|cuda CAPTURE [MESH] [KEY=VALUE]... [profile=1] [output=FILE]\n");
        return 2;
    }
    try {
        maquette::benchmark(*maquette::chooseBackend(argv[1]).backend, argv[2], {argv + 3, argv + argc});
    } catch (const maquette::Error& error) {
        fmt::print(stderr, "{}\n", error.what());
        return 1;
    }
}
