#include <fmt/core.h>

#include <iterator>

#include "core/base/error.h"
#include "core/io/colmap_cameras.h"
#include "core/io/colmap_fields.h"
#include "core/io/file.h"

namespace maquette {
namespace {

/// The counterpart of `ColmapFields`.
class FieldWriter {
public:
    FieldWriter(ColmapFormat format, const char* legend)
        : isText_(format == ColmapFormat::Text), bytes_(isText_ ? legend : "") {}

    [[nodiscard]] bool isText() const { return isText_; }
    [[nodiscard]] const std::string& bytes() const { return bytes_; }

    template <class... Numbers>
    void numbers(Numbers... values) {
        (number(values), ...);
    }
    void listLength(std::size_t length) {
        if (!isText_) number(std::uint64_t{length});
    }
    void word(std::string_view text) {
        bytes_ += text;
        bytes_ += isText_ ? ' ' : '\0';
    }
    void endLine() {
        if (!isText_) return;
        if (bytes_.back() == ' ') bytes_.pop_back();
        bytes_ += '\n';
    }

private:
    template <class T>
    void number(T value) {
        if (isText_)
            fmt::format_to(std::back_inserter(bytes_), "{} ", +value);
        else
            bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    }

    bool isText_;
    std::string bytes_;
};

FieldWriter camerasOf(const ColmapModel& model) {
    FieldWriter out(model.format, "# camera_id model width height parameters...\n");
    out.listLength(model.cameras.size());
    for (const ColmapModel::Camera& camera : model.cameras) {
        const ColmapCameraType* const type = colmapCameraType(camera.type);
        require(type != nullptr, "a camera's type is one that can be read");
        out.numbers(camera.id);
        if (out.isText())
            out.word(type->name);
        else
            out.numbers(type->number);
        out.numbers(std::uint64_t(camera.lens.width), std::uint64_t(camera.lens.height));
        for (const double value : valuesOf(*type, camera.lens)) out.numbers(value);
        out.endLine();
    }
    return out;
}

FieldWriter imagesOf(const ColmapModel& model) {
    FieldWriter out(model.format, "# image_id qw qx qy qz tx ty tz camera_id name\n# (x y point_id)...\n");
    out.listLength(model.images.size());
    for (const ColmapModel::Image& image : model.images) {
        if (out.isText() && image.name.find_first_of("\r\n") != std::string::npos)
            throw Error({.code = "unwritable",
                         .subject = image.name,
                         .cause = "a text model cannot hold a name with a line break",
                         .remedy = "Rename the photo, or write a binary model."});
        const Vec4<double> q = quaternionOf(image.cameraFromWorld.rotation);
        const Vec3d t = image.cameraFromWorld.translation;
        out.numbers(image.id, q.w, q.x, q.y, q.z, t.x, t.y, t.z, model.cameras[image.camera].id);
        out.word(image.name);
        out.endLine();
        out.listLength(image.keypoints.size());
        for (const ColmapModel::Keypoint& keypoint : image.keypoints)
            out.numbers(keypoint.pixel.x, keypoint.pixel.y, std::int64_t(keypoint.pointId));
        out.endLine();
    }
    return out;
}

FieldWriter pointsOf(const ColmapModel& model) {
    FieldWriter out(model.format, "# point_id x y z red green blue error (image_id keypoint_index)...\n");
    out.listLength(model.points.size());
    for (const ColmapModel::Point& point : model.points) {
        out.numbers(point.id, point.position.x, point.position.y, point.position.z, point.color.r,
                    point.color.g, point.color.b, point.errorPx);
        out.listLength(point.track.size());
        for (const auto [image, keypoint] : point.track) out.numbers(model.images[image].id, keypoint);
        out.endLine();
    }
    return out;
}

/// Leaves out the photos that are not placed, and the lenses that only they use.
ColmapModel colmapModelOf(const SparseModel& sparse, const std::vector<std::string>& names,
                          ColmapFormat format) {
    ColmapModel model{.format = format};
    std::vector<int> cameraOf(sparse.lenses.size(), -1), imageOf(sparse.photos.size(), -1);
    for (std::size_t i = 0; i < sparse.photos.size(); ++i) {
        const PhotoPose& photo = sparse.photos[i];
        if (!photo.placed) continue;
        if (const Lensd& lens = sparse.lenses[photo.lens]; cameraOf[photo.lens] < 0) {
            cameraOf[photo.lens] = int(model.cameras.size());
            model.cameras.push_back(
                {std::uint32_t(model.cameras.size() + 1), colmapCameraTypeFor(lens).number, lens});
        }
        imageOf[i] = int(model.images.size());
        model.images.push_back({std::uint32_t(i + 1), cameraOf[photo.lens], names[i], photo.cameraFromWorld});
    }
    for (const TiePoint& tie : sparse.points) {
        ColmapModel::Point point{model.points.size() + 1, tie.position, tie.color, tie.errorPx};
        for (const Observation& observation : tie.track) {
            const int image = imageOf[observation.photo];
            if (image < 0) continue;
            point.track.push_back({image, int(model.images[image].keypoints.size())});
            model.images[image].keypoints.push_back({observation.pixel.as<double>(), point.id});
        }
        model.points.push_back(std::move(point));
    }
    return model;
}

}  // namespace

void writeColmap(const std::filesystem::path& folder, const ColmapModel& model) {
    // All three are written before any is renamed, so that a full disk leaves no mixture of two models.
    AtomicFile cameras(colmapFile(folder, "cameras", model.format)),
        images(colmapFile(folder, "images", model.format));
    AtomicFile points(colmapFile(folder, "points3D", model.format));
    cameras.write(camerasOf(model).bytes());
    images.write(imagesOf(model).bytes());
    points.write(pointsOf(model).bytes());
    for (AtomicFile* file : {&cameras, &images, &points}) file->commit();
}

void writeColmap(const std::filesystem::path& folder, const SparseModel& model,
                 const std::vector<std::string>& names, ColmapFormat format) {
    require(names.size() == model.photos.size(), "every photo has a name");
    writeColmap(folder, colmapModelOf(model, names, format));
}

}  // namespace maquette
