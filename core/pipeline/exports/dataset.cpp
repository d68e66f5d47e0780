// A data set for trainers of Gaussian splats and radiance fields. docs/formats.md describes it.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "core/base/parallel.h"
#include "core/base/statistics.h"
#include "core/io/colmap.h"
#include "core/io/file.h"
#include "core/io/geometry_file.h"
#include "core/io/image_file.h"
#include "core/pipeline/dataset_frame.h"
#include "core/pipeline/export.h"
#include "core/pipeline/exports/targets.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/job_queue.h"
#include "core/stereo/cut_views.h"
#include "core/stereo/undistort.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr const char* kTransforms = "transforms.json";
/// Instant NGP finds masks by this name beside the images, and ignores what is not black in them.
constexpr const char* kInverseMask = "dynamic_mask_";
constexpr const char* kPoints = "sparse_pc.ply";
const std::vector<std::string> kEntries{"images", "masks", "sparse", kPoints, kTransforms};
constexpr std::size_t kMaxCloudPoints = 200'000;

[[noreturn]] void refuseNoPhotos(const fs::path& folder) {
    throw Error({.code = "no_photos",
                 .subject = folder.string(),
                 .cause = "a data set needs colour pictures, and this project has none",
                 .remedy = "Leave --dataset out."});
}

std::string stemOf(std::size_t frame) {
    return fmt::format("frame_{:05}", frame + 1);
}

/// The same scene, as the undistorted photos show it.
SparseModel pinholeModel(SparseModel model) {
    const std::vector<Lensd> lenses = model.lenses;
    for (Lensd& lens : model.lenses) lens = lensOf(centredPinhole(lens));
    for (TiePoint& point : model.points) {
        std::vector<Observation> track;
        for (Observation seen : point.track) {
            const Lensd& lens = model.lensOf(seen.photo);
            const Vec2d plane = lenses[model.photos[seen.photo].lens].unproject(seen.pixel.as<double>());
            const Vec2d pixel = lens.project(homogeneous(plane));
            seen.pixel = pixel.as<float>();
            if (std::abs(pixel.x - lens.cx) < lens.cx && std::abs(pixel.y - lens.cy) < lens.cy)
                track.push_back(seen);
        }
        point.track = std::move(track);
    }
    std::erase_if(model.points, [](const TiePoint& point) { return point.track.size() < 2; });
    return model;
}

/// Trainers start from the tie points. A recording has none, so it gives a sample of its cloud.
std::vector<TiePoint> pointsFromCloud(const Workspace& workspace) {
    const auto cloud = workspace.results().read(kCloud);
    const Geometry points = cloud ? download(*cloud) : Geometry{};
    std::vector<TiePoint> sample;
    for (std::size_t i = 0; i < points.positions.size(); i += 1 + points.positions.size() / kMaxCloudPoints)
        sample.push_back({points.positions[i].as<double>(), points.colors[i]});
    return sample;
}

void writeFrame(Backend& cpu, const PosedPhotos& posed, int frame, const fs::path& folder, bool withMask) {
    const Image<Rgba8> image = datasetImageOf(cpu, posed, frame);
    writeFile(folder / "images" / (stemOf(frame) + ".jpg"), datasetJpegOf(image));
    if (!withMask) return;
    Image<std::uint8_t> mask(image.width, image.height);
    std::ranges::transform(image.pixels, mask.pixels.begin(), &Rgba8::a);
    writePng(folder / "masks" / (stemOf(frame) + ".png"), mask);
    for (std::uint8_t& value : mask.pixels) value = 255 - value;
    writePng(folder / "images" / (kInverseMask + stemOf(frame) + ".png"), mask);
}

/// Instant NGP multiplies positions by `scale` and adds `offset`. It has most detail in the unit cube, and
/// traces rays in one of side `aabb_scale` about the same centre.
Json boxForInstantNgp(const SparseModel& model) {
    constexpr double kInUnitCube = 0.75, kInBox = 0.999;
    constexpr int kLargestBox = 128;
    std::vector<Vec3d> points, cameras;
    for (const TiePoint& point : model.points) points.push_back(point.position);
    for (const PhotoPose& photo : model.photos) cameras.push_back(photo.cameraFromWorld.centre());
    if (points.empty()) points = cameras;
    const Vec3d centre = medianPoint(points);
    const double reach = maxOf(radiusHolding(points, centre, kInBox), radiusHolding(cameras, centre, 1));
    const double core = maxOf(radiusHolding(points, centre, kInUnitCube), reach / kLargestBox);
    const double scale = core > 0 ? 0.5 / core : 1;
    int box = 1;
    while (box < kLargestBox && box < 4 * reach * scale) box *= 2;  // With as much again for the background.
    const Vec3d offset = Vec3d{0.5, 0.5, 0.5} - centre * scale;
    return {{"aabb_scale", box}, {"scale", scale}, {"offset", {offset.x, offset.y, offset.z}}};
}

Json intrinsicsOf(const Lensd& lens) {
    return {{"w", lens.width},
            {"h", lens.height},
            {"fl_x", lens.fx},
            {"fl_y", lens.fy},
            {"cx", lens.cx},
            {"cy", lens.cy},
            {"camera_angle_x", 2 * std::atan(lens.cx / lens.fx)}};
}

/// World-from-camera, with the camera's y up and its z backward.
Json matrixOf(const Rigid3d& cameraFromWorld) {
    const Rigid3d pose = inverse(cameraFromWorld);
    Json rows = Json::array();
    for (int row = 0; row < 3; ++row) {
        const Vec3d turn = pose.rotation.rows[row];
        rows.push_back({turn.x, -turn.y, -turn.z, pose.translation[row]});
    }
    rows.push_back({0.0, 0.0, 0.0, 1.0});
    return rows;
}

std::string transformsOf(const PosedPhotos& posed, const SparseModel& model, bool withMasks) {
    const bool oneLens = std::ranges::count(model.photos, model.photos.front().lens, &PhotoPose::lens) ==
                         std::ssize(model.photos);
    Json json{{"generator", "Maquette"}, {"camera_model", "PINHOLE"}};
    json.update(boxForInstantNgp(model));
    if (oneLens) json.update(intrinsicsOf(model.lensOf(0)));
    if (!model.points.empty()) json["ply_file_path"] = kPoints;
    for (int photo = 0; photo < std::ssize(posed.photos); ++photo) {
        Json entry{{"file_path", "images/" + stemOf(photo) + ".jpg"}, {"source", posed.photos[photo].name}};
        if (withMasks) entry["mask_path"] = "masks/" + stemOf(photo) + ".png";
        if (!oneLens) entry.update(intrinsicsOf(model.lensOf(photo)));
        entry["transform_matrix"] = matrixOf(model.photos[photo].cameraFromWorld);
        json["frames"].push_back(std::move(entry));
    }
    return json.dump(2, ' ', true, Json::error_handler_t::replace) + '\n';
}

void writePoints(const fs::path& path, const SparseModel& model) {
    Geometry points;
    for (const TiePoint& point : model.points) {
        points.positions.push_back(point.position.as<float>());
        points.colors.push_back(point.color);
    }
    if (!points.positions.empty()) writeGeometry(path, points);
}

bool hasViews(const std::vector<Capture>& captures) {
    return anyHas(captures, &CaptureKind::views);
}

std::optional<Parts> partsOf(const Project& project, const fs::path& folder) {
    constexpr const char* kFrame = "frame_[0-9][0-9][0-9][0-9][0-9]";
    Parts parts{folder,
                std::string(".dataset") + kExportRecordSuffix,
                {fmt::format("images/{}.jpg", kFrame), kPoints, kTransforms},
                kEntries};
    for (const std::string& claim : colmapParts(folder).claims) parts.claims.push_back("sparse/0/" + claim);
    const InputEdits edits(project);
    if (std::ranges::any_of(project.inputs, [&](const Input& input) {
            return edits.stateOf(input.name) == InputState::Enabled &&
                   (!edits.maskOf(input.name).empty() || input.companions.contains("mask"));
        })) {
        parts.claims.push_back(fmt::format("masks/{}.png", kFrame));
        parts.claims.push_back(fmt::format("images/{}{}.png", kInverseMask, kFrame));
    }
    return parts;
}

void checkDataset(const Project& project, const fs::path& folder, const std::vector<fs::path>& otherExports) {
    if (!hasViews(capturesOf(project))) refuseNoPhotos(folder);
    for (const std::string& entry : kEntries) checkFolderTarget(project, folder / entry, otherExports);
}

void writeDataset(const ExportJob& job) {
    const PosedPhotos posed = viewsOf(job.workspace.results());
    const std::size_t count = posed.photos.size();
    if (count == 0) refuseNoPhotos(job.workspace.project().folder);
    // A view's corners may lie beyond a fisheye's frame.
    const bool withMasks = std::ranges::any_of(posed.photos, [](const Photo& photo) {
        return photo.isMasked() || (photo.cut && photo.cut->lens.model == LensModel::Fisheye);
    });

    const std::unique_ptr<Backend> cpu = makeCpuBackend();
    for (std::size_t first = 0, batch = threadCount(); first < count; first += batch) {
        job.control.report("data set", float(first) / float(count));
        job.control.checkpoint();
        parallelFor(minOf(batch, count - first),
                    [&](std::size_t i) { writeFrame(*cpu, posed, int(first + i), job.path, withMasks); });
    }

    SparseModel model = pinholeModel(posed.model);
    if (model.points.empty()) model.points = pointsFromCloud(job.workspace);
    transform(model, job.exportFromWorld());
    std::vector<std::string> names(model.photos.size());
    for (std::size_t frame = 0; frame < count; ++frame) names[frame] = stemOf(frame) + ".jpg";
    writeColmap(job.path / "sparse" / "0", model, names);
    writePoints(job.path / kPoints, model);
    writeFile(job.path / kTransforms, transformsOf(posed, model, withMasks));
}

}  // namespace

Export datasetExport() {
    return {.name = "dataset",
            .title = "Data set for splats",
            .help = "Undistorted photos and their cameras, for splat and NeRF trainers",
            .suffix = "-dataset",
            .suits = hasViews,
            // Without photos there are no tie points, and trainers start from the cloud.
            .target =
                [](const Graph& graph) {
                    return anyHas(graph.captures, &CaptureKind::hasPhotos) ? posesStageOf(graph) : "cloud";
                },
            .source = [](const Workspace& workspace) -> const StageStatus& {
                return workspace.stage(posesStageOf(workspace.graph()));
            },
            .parts = partsOf,
            .check = checkDataset,
            .write = writeDataset};
}

}  // namespace maquette
