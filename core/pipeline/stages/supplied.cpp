#include "core/pipeline/stages/supplied.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/parallel.h"
#include "core/base/transform.h"
#include "core/io/colmap.h"
#include "core/io/geometry_file.h"
#include "core/io/image_file.h"
#include "core/pipeline/graph/context.h"
#include "core/pipeline/stages/cameras_stage.h"
#include "core/pipeline/stages/track_stage.h"
#include "core/project/input_contents.h"
#include "core/project/phones.h"
#include "core/refine/adopt.h"
#include "core/refine/mesh_fit.h"
#include "core/sfm/known_poses.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

/// The figures of the stage `cameras` that hold what was subtracted from a far-off model.
constexpr const char* kOriginFigures[] = {"origin_x", "origin_y", "origin_z"};

/// How many folders and file names at the end of two paths agree. The extension need not, as after a
/// conversion, but it counts for a little.
int likeness(const fs::path& photo, const fs::path& image) {
    if (photo.stem() != image.stem()) return 0;
    int score = photo.extension() == image.extension() ? 2 : 1;
    for (fs::path a = photo.parent_path(), b = image.parent_path();
         b.has_filename() && a.filename() == b.filename(); a = a.parent_path(), b = b.parent_path())
        score += 2;
    return score;
}

/// For each of the model's images the photo that it names, or -1. Only a best match both ways counts.
std::vector<int> photosOfImages(const ColmapModel& model, const std::vector<Photo>& photos) {
    struct Best {
        int score = 0, index = -1;
        void offer(int newScore, int newIndex) {
            if (newScore >= score && newScore > 0) *this = {newScore, newScore > score ? newIndex : -1};
        }
    };
    // A model from Windows parts its folders with a backslash.
    const auto portable = [](std::string name) {
        std::ranges::replace(name, '\\', '/');
        return name;
    };
    std::multimap<fs::path, int> byStem;
    for (int photo = 0; photo < int(photos.size()); ++photo)
        byStem.emplace(fs::path(portable(photos[photo].name)).stem(), photo);
    std::vector<Best> ofImage(model.images.size()), ofPhoto(photos.size());
    for (int image = 0; image < int(ofImage.size()); ++image) {
        const std::string name = portable(model.images[image].name);
        for (auto [at, end] = byStem.equal_range(fs::path(name).stem()); at != end; ++at) {
            const Photo& photo = photos[at->second];
            const int score =
                portable(photo.name) == name ? std::numeric_limits<int>::max() : likeness(photo.path, name);
            ofImage[image].offer(score, at->second);
            ofPhoto[at->second].offer(score, image);
        }
    }
    std::vector<int> result;
    for (const Best& best : ofImage)
        result.push_back(best.index >= 0 && ofPhoto[best.index].index == int(result.size()) ? best.index
                                                                                            : -1);
    return result;
}

/// The cameras of a phone's photos, or of the frames of its video.
ColmapModel phoneModelOf(const fs::path& folder) {
    ColmapModel model;
    const PhoneExport phone = readPhoneExport(folder).value_or(PhoneExport{});
    for (const PhoneFrame& frame : phone.frames) {
        if (!frame.worldFromCamera || frame.camera.fx <= 0 || (frame.photo.empty() && frame.videoFrame < 0))
            continue;
        const fs::path name = frame.photo.empty()
                                  ? phone.video.stem() / fmt::format("{:06}.jpg", frame.videoFrame)
                                  : frame.photo;
        model.images.push_back({.camera = int(model.cameras.size()),
                                .name = name,
                                .cameraFromWorld = inverse(*frame.worldFromCamera)});
        model.cameras.push_back({.lens = lensOf(frame.camera)});
    }
    return model;
}

/// Gives a photo its image's pose, and the lens at the photo's size. Returns why not, if it cannot.
std::string place(SparseModel& model, int photo, const PhotoInfo& info, const Rigid3d& pose, Lensd lens) {
    // A phone may state none.
    if (lens.width == 0) std::tie(lens.width, lens.height) = std::tuple(info.width, info.height);
    const double shape = double(info.width) * lens.height / (double(info.height) * lens.width);
    constexpr double kShapeSlack = 0.01;  // For sides that were rounded when the photo was reduced.
    if (!(std::abs(shape - 1) < kShapeSlack) || !(lens.fx > 0 && lens.fy > 0))
        return fmt::format(
            "It has {}×{} pixels, which its camera of {}×{} does not fit. Use the photos "
            "that the cameras were made from.",
            info.width, info.height, lens.width, lens.height);
    const Lensd fitted = lens.resized(info.width, info.height);
    const auto numbersOf = [](const Lensd& l) {
        return std::tie(l.fx, l.fy, l.cx, l.cy, l.k1, l.k2, l.k3, l.k4, l.p1, l.p2, l.width, l.height,
                        l.model);
    };
    const auto same = std::ranges::find_if(
        model.lenses, [&](const Lensd& other) { return numbersOf(other) == numbersOf(fitted); });
    model.photos[photo] = {true, int(same - model.lenses.begin()), pose};
    if (same == model.lenses.end()) model.lenses.push_back(fitted);
    return {};
}

void addPoints(SparseModel& model, const ColmapModel& source, const std::vector<int>& photoOf) {
    for (TiePoint& point : sparseModelOf(source).points) {
        std::erase_if(point.track, [&](const Observation& seen) {
            return photoOf[seen.photo] < 0 || !model.photos[photoOf[seen.photo]].placed;
        });
        for (Observation& seen : point.track) {
            const Lensd &from = source.cameras[source.images[seen.photo].camera].lens,
                        &to = model.lensOf(photoOf[seen.photo]);
            seen.pixel = {seen.pixel.x * float(double(to.width) / from.width),
                          seen.pixel.y * float(double(to.height) / from.height)};
            seen.photo = photoOf[seen.photo];
        }
        if (point.track.size() >= 2) model.points.push_back(std::move(point));
    }
}

/// Floats cannot hold a small scene that lies far from the origin, as one in map coordinates does.
Vec3d bringNearOrigin(StageContext& context, SparseModel& model) {
    Vec3d low{HUGE_VAL, HUGE_VAL, HUGE_VAL}, high = -low;
    for (const PhotoPose& photo : model.photos) {
        if (!photo.placed) continue;
        low = lowest(low, photo.cameraFromWorld.centre());
        high = highest(high, photo.cameraFromWorld.centre());
    }
    Vec3d origin = (low + high) / 2;
    constexpr double kFarInSizes = 50;  // Further out, floats would lose over six bits of the scene.
    if (norm(origin) < kFarInSizes * maxOf(norm(high - low), 1.0)) return {};
    for (int axis = 0; axis < 3; ++axis)
        context.note(kOriginFigures[axis], origin[axis] = std::round(origin[axis]));
    transform(model, {.translation = -origin});
    context.warn({"moved_origin", fmt::format("The COLMAP model lies far from its origin, so {:.0f}, {:.0f}, "
                                              "{:.0f} is subtracted from all positions.",
                                              origin.x, origin.y, origin.z)});
    return origin;
}

/// Fewer sightings of tie points say nothing about a mesh.
constexpr int kFewestSightings = 30;
/// The share of them that lie on a right mesh is nearly all, less what stands before it and was cut away. A
/// mesh in another frame meets some by chance, where it cuts through the scene.
constexpr double kRightShare = 0.5, kChanceShare = 0.2;

/// Moves the mesh into the model's frame. Programs differ in which axis is up, and agree on x.
MeshFit placeMesh(StageContext& context, Geometry& mesh, const SparseModel& model, Vec3d origin) {
    const std::vector<Vec3f> given = mesh.positions;
    const auto fitTurnedBy = [&](double degrees) {
        const Mat3d turn = rotationFromAxisAngle(Vec3d{radians(degrees), 0, 0});
        const Vec3d shift = turn * mesh.origin - origin;
        for (std::size_t i = 0; i < given.size(); ++i)
            mesh.positions[i] = (turn * given[i].as<double>() + shift).as<float>();
        return meshFitOf(context.backend(), mesh.positions, mesh.faces, model);
    };
    const auto isRight = [](const MeshFit& fit) {
        return fit.covered >= kFewestSightings && fit.share() >= kRightShare;
    };
    const MeshFit asGiven = fitTurnedBy(0);
    if (isRight(asGiven) || model.points.empty()) return asGiven;
    for (const auto& [degrees, axes] : {std::pair{90.0, "y up in place of z"},
                                        {-90.0, "z up in place of y"},
                                        {180.0, "y and z reversed"}}) {
        const MeshFit fit = fitTurnedBy(degrees);
        if (!isRight(fit) || fit.agreeing <= asGiven.agreeing) continue;
        context.warn({"turned_mesh", fmt::format("The mesh was saved with {}, so it was turned by {:g} "
                                                 "degrees about x to lie on the COLMAP model's tie points.",
                                                 axes, degrees)});
        return fit;
    }
    return fitTurnedBy(0);
}

[[noreturn]] void refuseMesh(const Input& input, std::string cause) {
    throw Error({.code = "wrong_mesh",
                 .subject = input.path.string(),
                 .cause = std::move(cause),
                 .remedy = "Save the mesh in the model's frame, without changing its axes or its scale."});
}

void judgeMesh(StageContext& context, const MeshFit& fit) {
    if (fit.covered < kFewestSightings) return;
    const std::string measured = fmt::format(
        "{:.0f} % of the tie points that the mesh covers in the photos lie on it", 100 * fit.share());
    if (fit.share() < kChanceShare) refuseMesh(context.supplied(), "only " + measured);
    const bool passed = fit.share() >= kRightShare;
    context.audit({"supplied_mesh", passed,
                   passed ? measured + '.'
                          : "Only " + measured + ". Check that it has the COLMAP model's frame and scale."});
}

}  // namespace

SuppliedCameras readSuppliedCameras(StageContext& context) {
    const Input& input = context.supplied();
    const fs::path phone = phoneExportOf(input);
    const ColmapModel source = phone.empty() ? readColmap(input.path.parent_path()) : phoneModelOf(phone);
    requireUnchanged(input);
    const std::vector<Photo> photos = context.filesOf(kInputs);
    std::vector<PhotoInfo> infos(photos.size());
    std::vector<std::string> problems(photos.size());
    parallelFor(photos.size(), [&](std::size_t photo) {
        try {
            infos[photo] =
                parsePhotoInfo(readInput(*photos[photo].input).at(""), photos[photo].path.string());
        } catch (const Error& error) {
            if (isOutOfReach(error)) throw;
            problems[photo] = error.what();
        }
    });
    const std::vector<int> photoOf = photosOfImages(source, photos);
    SparseModel model{.photos = std::vector<PhotoPose>(photos.size())};
    std::vector<std::string> reasons(
        photos.size(), phone.empty() ? "The COLMAP model has no image of this name."
                                     : "The phone's export has no readable pose and lens for it.");
    for (std::size_t image = 0; image < photoOf.size(); ++image)
        if (const int photo = photoOf[image]; photo >= 0)
            reasons[photo] = !problems[photo].empty()
                                 ? problems[photo]
                                 : place(model, photo, infos[photo], source.images[image].cameraFromWorld,
                                         source.cameras[source.images[image].camera].lens);
    for (int photo = 0; photo < int(photos.size()); ++photo)
        if (!reasons[photo].empty()) context.leaveOut(photo, reasons[photo]);
    if (model.placedCount() < 2) {
        const auto unfit = std::ranges::find(model.photos, false, &PhotoPose::placed) - model.photos.begin();
        throw Error(
            {.code = "wrong_model",
             .subject = input.path.parent_path().string(),
             .cause = fmt::format("{} of its {} images are among the photos, and at least two must be",
                                  model.placedCount(), source.images.size()),
             .remedy = photos[unfit].name + ": " + reasons[unfit]});
    }
    addPoints(model, source, photoOf);
    return {std::move(model), std::move(infos)};
}

Vec3d adoptCameras(StageContext& context, SparseModel& model, const std::optional<SfmInput>& matches) {
    if (!matches) return bringNearOrigin(context, model);
    const std::optional<Warning> turned = turnBackConvention(model, *matches);
    const Vec3d origin = bringNearOrigin(context, model);
    KnownPoses known =
        fitKnownPoses(context.backend(), model, *matches, [&](Solver& solver) { context.drive(solver); });
    if (known.contradicted)
        throw Error(
            {.code = "wrong_model",
             .subject = context.supplied().path.parent_path().string(),
             .cause = known.finding->message,
             .remedy = phoneExportOf(context.supplied()).empty()
                           ? "Check that each pose and lens belongs to the photo that it names, or leave the "
                             "model out to have the cameras found."
                           : "Name the photos themselves, in a new project, to have the cameras found."});
    if (turned) context.warn(*turned);
    if (known.adjusted) context.warn(*known.adjusted);
    if (known.finding) context.audit(*known.finding);
    model = std::move(known.model);
    return origin;
}

DeviceMesh readSuppliedMesh(StageContext& context) {
    const Input& input = context.supplied();
    const Reader photos = context.captures().front();
    GeometryExtras extras;
    Geometry geometry = readGeometry(input.path, &extras);
    requireUnchanged(input);
    for (const Warning& warning : extras.warnings) context.warn(warning);
    if (geometry.faces.empty())
        throw Error({.code = "no_faces",
                     .subject = input.path.string(),
                     .cause = "it is a cloud, not a mesh",
                     .remedy = "Name a mesh, or leave it out to have one made from the photos."});
    const auto model = photos.read(kPoses);
    judgeMesh(context, placeMesh(context, geometry, *model, *photos.read(kSuppliedOrigin)));
    DeviceMesh mesh = adoptMesh(context.backend(), std::move(geometry), *model);
    if (mesh.faces.empty()) refuseMesh(input, "no camera of the COLMAP model sees it");
    return mesh;
}

}  // namespace maquette
