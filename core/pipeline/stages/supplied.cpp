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
#include "core/project/input_contents.h"
#include "core/refine/adopt.h"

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

/// Gives a photo its image's pose, and the lens at the photo's size. Returns why not, if it cannot.
std::string place(SparseModel& model, int photo, const PhotoInfo& info, const Rigid3d& pose,
                  const Lensd& lens) {
    const double shape = double(info.width) * lens.height / (double(info.height) * lens.width);
    if (!(std::abs(shape - 1) < 0.01) || !(lens.fx > 0 && lens.fy > 0))
        return fmt::format(
            "It has {}×{} pixels, which its camera of {}×{} in the COLMAP model does not fit. Use the photos "
            "that the model was made from.",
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
    if (norm(origin) < 50 * maxOf(norm(high - low), 1.0)) return {};
    for (int axis = 0; axis < 3; ++axis)
        context.note(kOriginFigures[axis], origin[axis] = std::round(origin[axis]));
    transform(model, {.translation = -origin});
    context.warn({"moved_origin", fmt::format("The COLMAP model lies far from its origin, so {:.0f}, {:.0f}, "
                                              "{:.0f} is subtracted from all positions.",
                                              origin.x, origin.y, origin.z)});
    return origin;
}

}  // namespace

SuppliedCameras readSuppliedCameras(StageContext& context) {
    const Input& input = context.supplied();
    const ColmapModel source = readColmap(input.path.parent_path());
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
    std::vector<std::string> reasons(photos.size(), "The COLMAP model has no image of this name.");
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
    const Vec3d origin = bringNearOrigin(context, model);
    return {std::move(model), std::move(infos), origin};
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
    const Vec3d shift = geometry.origin - *photos.read(kSuppliedOrigin);
    for (Vec3f& position : geometry.positions) position = (position.as<double>() + shift).as<float>();
    DeviceMesh mesh = adoptMesh(context.backend(), std::move(geometry), *photos.read(kPoses));
    if (mesh.faces.empty())
        throw Error({.code = "wrong_mesh",
                     .subject = input.path.string(),
                     .cause = "no camera of the COLMAP model sees it",
                     .remedy = "Save the mesh in the model's frame, without changing its axes."});
    return mesh;
}

}  // namespace maquette
