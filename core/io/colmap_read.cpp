#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/io/colmap_cameras.h"
#include "core/io/colmap_fields.h"

namespace maquette {
namespace {

/// Reads all of a file's records, and sorts them by identifier.
template <class Read>
auto readRecords(ColmapFields fields, const Read& read) {
    std::vector<decltype(read(fields))> records;
    while (fields.nextRecord()) records.push_back(read(fields));
    std::sort(records.begin(), records.end(), [](const auto& a, const auto& b) { return a.id < b.id; });
    for (std::size_t i = 1; i < records.size(); ++i)
        if (records[i].id == records[i - 1].id)
            fields.fail(fmt::format("the identifier {} is used twice", records[i].id));
    return records;
}

template <class Record>
int readReference(ColmapFields& fields, const std::vector<Record>& records, const char* what) {
    const auto id = fields.number<std::uint32_t>();
    const auto found = std::partition_point(records.begin(), records.end(),
                                            [id](const Record& record) { return record.id < id; });
    if (found == records.end() || found->id != id)
        fields.fail(fmt::format("it names {} {}, which the model lacks", what, id));
    return int(found - records.begin());
}

[[noreturn]] void refuseCamera(const ColmapFields& fields, const std::string& cause) {
    throw Error(
        {.code = "unsupported_camera",
         .subject = fields.place(),
         .cause = cause,
         .remedy = "Use a pinhole, radial, OPENCV or OPENCV_FISHEYE model, or undistort the photos first."});
}

const ColmapCameraType& readCameraType(ColmapFields& fields) {
    const int number = fields.isText() ? -1 : fields.number<int>();
    const std::string name = fields.isText() ? std::string(fields.word()) : std::to_string(number);
    const ColmapCameraType* const type = fields.isText() ? colmapCameraType(name) : colmapCameraType(number);
    if (type == nullptr) refuseCamera(fields, fmt::format("the camera model {} is not known", name));
    return *type;
}

int readSide(ColmapFields& fields) {
    const auto pixels = fields.number<std::uint64_t>();
    if (pixels > 1U << 30) fields.fail("a camera's size is out of range");
    return int(pixels);
}

ColmapModel::Camera readCamera(ColmapFields& fields) {
    const auto id = fields.number<std::uint32_t>();
    const ColmapCameraType& type = readCameraType(fields);
    const Vec2i size{readSide(fields), readSide(fields)};
    std::vector<double> values(type.parameters.size());
    for (double& value : values) value = fields.number<double>();
    const std::optional<Lensd> lens = lensOf(type, size, values);
    if (!lens)
        refuseCamera(fields, fmt::format("the distortion of this {} camera is unlike any lens's", type.name));
    const bool isExact = lens->model == type.model && valuesOf(type, *lens) == values;
    return {id, (isExact ? type : colmapCameraTypeFor(*lens)).number, *lens};
}

ColmapModel::Image readImage(ColmapFields& fields, const ColmapModel& model) {
    ColmapModel::Image image{fields.number<std::uint32_t>()};
    const auto w = fields.number<double>();
    const Vec3d axis = fields.vector();
    if (!std::isnormal(w * w + squaredNorm(axis))) fields.fail("an image's quaternion is no rotation");
    image.cameraFromWorld = {rotationFromQuaternion(Vec4<double>{axis.x, axis.y, axis.z, w}),
                             fields.vector()};
    image.camera = readReference(fields, model.cameras, "camera");
    image.name = fields.name();
    fields.nextLine();
    image.keypoints.resize(fields.listLength(3, 24));
    for (ColmapModel::Keypoint& keypoint : image.keypoints)
        keypoint = {{fields.number<double>(), fields.number<double>()},
                    std::uint64_t(fields.number<std::int64_t>())};
    return image;
}

ColmapModel::Point readPoint(ColmapFields& fields, const ColmapModel& model) {
    const auto channel = [&] { return fields.number<std::uint8_t>(); };
    ColmapModel::Point point{fields.number<std::uint64_t>(),
                             fields.vector(),
                             {channel(), channel(), channel(), 255},
                             fields.anyNumber<double>()};
    point.track.resize(fields.listLength(2, 8));
    for (ColmapModel::Sighting& sighting : point.track) {
        sighting.image = readReference(fields, model.images, "image");
        const auto keypoint = fields.number<std::uint32_t>();
        if (keypoint >= model.images[sighting.image].keypoints.size())
            fields.fail(fmt::format("point {} names keypoint {}, which image {} lacks", point.id, keypoint,
                                    model.images[sighting.image].id));
        sighting.keypoint = int(keypoint);
    }
    return point;
}

bool hasRigOfSeveral(ColmapFields fields) {
    while (fields.nextRecord()) {
        fields.number<std::uint32_t>();
        const auto sensors = fields.number<std::uint32_t>();
        if (sensors > 1) return true;
        if (sensors == 0) continue;
        if (fields.isText())
            fields.word();  // The sensor's kind, then its identifier.
        else
            fields.number<int>();
        fields.number<std::uint32_t>();
    }
    return false;
}

bool isThere(const std::filesystem::path& folder, const char* stem, ColmapFormat format) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(colmapFile(folder, stem, format), ignored);
}

ColmapFormat formatIn(const std::filesystem::path& folder) {
    for (const ColmapFormat format : {ColmapFormat::Binary, ColmapFormat::Text})
        if (isThere(folder, "cameras", format) && isThere(folder, "images", format) &&
            isThere(folder, "points3D", format))
            return format;
    throw Error({.code = "no_model",
                 .subject = folder.string(),
                 .cause = "there is no COLMAP model here",
                 .remedy = "Name the folder that holds cameras, images and points3D, as .bin or .txt; it is "
                           "often sparse/0."});
}

}  // namespace

ColmapModel readColmap(const std::filesystem::path& folder) {
    ColmapModel model{.format = formatIn(folder)};
    model.cameras = readRecords({folder, "cameras", model.format}, readCamera);
    model.images = readRecords({folder, "images", model.format},
                               [&](ColmapFields& fields) { return readImage(fields, model); });
    model.points = readRecords({folder, "points3D", model.format},
                               [&](ColmapFields& fields) { return readPoint(fields, model); });
    model.hadRigs = isThere(folder, "rigs", model.format) && hasRigOfSeveral({folder, "rigs", model.format});
    return model;
}

SparseModel sparseModelOf(const ColmapModel& model) {
    SparseModel sparse;
    for (const ColmapModel::Camera& camera : model.cameras) sparse.lenses.push_back(camera.lens);
    for (const ColmapModel::Image& image : model.images)
        sparse.photos.push_back({true, image.camera, image.cameraFromWorld});
    for (const ColmapModel::Point& point : model.points) {
        sparse.points.push_back({point.position, point.color, float(point.errorPx)});
        for (const auto [image, keypoint] : point.track)
            sparse.points.back().track.push_back(
                {image, keypoint, model.images[image].keypoints[keypoint].pixel.as<float>()});
    }
    return sparse;
}

}  // namespace maquette
