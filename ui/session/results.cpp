#include "ui/session/results.h"

#include "core/pipeline/frames.h"
#include "core/pipeline/georeference.h"
#include "core/pipeline/stages/texture_stage.h"

namespace maquette {
namespace {

DisplayFrame displayFrameOf(const Workspace& workspace) {
    const Similarity frame = modelFromWorld(workspace);
    const bool isMeasured = workspace.project().kind == "rgbd" || georeferenceOf(workspace);
    return {.displayFromWorld = toQt(frame),
            .isInMetres = isMeasured || !workspace.project().editsOf({"scale"}).empty(),
            .hasGround = !workspace.project().editsOf({"ground"}).empty()};
}

DrawnGeometry tiePointsOf(const SparseModel& model) {
    std::vector<Vec3f> positions;
    std::vector<Rgba8> colors;
    std::vector<float> errors;
    for (const TiePoint& point : model.points) {
        positions.push_back(point.position.as<float>());
        colors.push_back(point.color);
        errors.push_back(point.errorPx);
    }
    return {.positions = hostArray(std::move(positions)),
            .colors = hostArray(std::move(colors)),
            .errorsPx = hostArray(std::move(errors))};
}

SolvedCameras loadCameras(const std::shared_ptr<const Workspace>& workspace) {
    SolvedCameras solved{.workspace = workspace, .model = solvedPoses(*workspace)};
    const SparseModel& model = *solved.model;
    for (int photo = 0; photo < int(model.photos.size()); ++photo)
        if (model.photos[photo].placed && workspace->project().kind != "scans")
            solved.glyphs.push_back(
                {photo, model.photos[photo].cameraFromWorld.as<float>(), model.lensOf(photo).as<float>()});
    solved.points = tiePointsOf(model);
    solved.display = displayFrameOf(*workspace);
    return solved;
}

template <class Result>
DrawnGeometry verticesOf(const std::shared_ptr<const Result>& result) {
    // Scans without colours are all one grey, which shows nothing unless it is lit.
    const std::vector<Rgba8> first =
        result->colors.download(0, minOf<std::size_t>(result->colors.size(), 100'000));
    const bool isPlain = std::adjacent_find(first.begin(), first.end(), std::not_equal_to()) == first.end();
    return {arrayOf(result, result->positions), arrayOf(result, result->normals),
            isPlain ? nullptr : arrayOf(result, result->colors)};
}

/// From a device, arrays reach OpenGL many times faster, which the window's thread has to wait for.
void moveToDevice(Backend& backend, std::initializer_list<ArrayRef*> arrays) {
    for (ArrayRef* array : arrays) {
        if (!*array || backend.kind() == BackendKind::Cpu) continue;
        const DrawArray& host = **array;
        const auto bytes = std::make_shared<Buffer<std::byte>>(backend, host.bytes().size);
        backend.upload(bytes->span().data, host.data, bytes->size());
        *array = std::make_shared<DrawArray>(
            DrawArray{host.elementBytes, host.width, host.height, bytes->span().data, false, bytes});
    }
}

DrawnGeometry loadGeometry(const Workspace& workspace, const std::string& stage) {
    DrawnGeometry geometry;
    if (stage == "cloud") {
        const auto cloud = workspace.result<DeviceCloud>(stage);
        geometry = verticesOf(cloud);
        geometry.footprints = arrayOf(cloud, cloud->footprints);
    } else if (stage == "texture") {
        const auto mesh = workspace.result<TexturedMesh>(stage);
        const Geometry& shape = mesh->geometry;
        geometry = {hostArray(shape.positions), hostArray(shape.normals), hostArray(shape.colors),
                    hostArray(shape.faces)};
        geometry.pages = drawnPages(*mesh);
        for (DrawnPage& page : geometry.pages)
            moveToDevice(workspace.store().backend(),
                         {&page.positions, &page.normals, &page.uvs, &page.faces, &page.atlas});
    } else {
        const auto mesh = workspace.result<DeviceMesh>(stage);
        geometry = verticesOf(mesh);
        geometry.faces = arrayOf(mesh, mesh->faces);
    }
    workspace.store().backend().synchronize();
    return geometry;
}

/// Changes with the edits that `displayFrameOf` obeys.
std::string frameKeyOf(const Workspace& workspace) {
    Key key("frame");
    for (const Edit* edit : workspace.project().editsOf({"ground", "scale"}))
        for (const double number : edit->numbers) key.add(number);
    return key.name();
}

}  // namespace

const StageStatus* findStage(const Workspace& workspace, const std::string& name) {
    for (const StageStatus& status : workspace.stages())
        if (status.stage->name == name) return &status;
    return nullptr;
}

const StageStatus& posesStage(const Workspace& workspace) {
    return workspace.stage(posesStageOf(workspace.project().kind));
}

Photo pictureOf(const Workspace& workspace, const std::string& inputName) {
    const Input& input = workspace.project().input(inputName);
    if (input.kind == "scans") return {};
    if (input.companions.contains("color"))
        return {.name = input.name, .path = input.companions.at("color"), .hash = input.hash + "color"};
    for (const Photo& photo : workspace.photos())
        if (photo.name == inputName) return photo;
    return {.name = input.name, .path = input.path, .hash = input.hash};
}

Results::Results(std::function<void()> onLoaded, std::function<void(const ErrorInfo&)> onError)
    : onLoaded_(std::move(onLoaded)), worker_(1, std::move(onError)) {}

void Results::setWorkspace(std::shared_ptr<const Workspace> workspace) {
    workspace_ = std::move(workspace);
    const StageStatus* status = workspace_ ? &posesStage(*workspace_) : nullptr;
    if (workspace_ && !status->manifest) return;
    const std::string digest = workspace_ ? status->manifest->digest : "";
    if (std::exchange(camerasDigest_, digest) != digest || !workspace_) {
        worker_.abandon();
        cameras_.reset();
        entries_.clear();
        frameKey_.clear();
    }
    if (!workspace_ || frameKey_ == frameKeyOf(*workspace_)) return;
    frameKey_ = frameKeyOf(*workspace_);
    worker_.start([this, current = workspace_]() -> Reply {
        return [this, loaded = std::make_shared<const SolvedCameras>(loadCameras(current))] {
            cameras_ = loaded;
            onLoaded_();
        };
    });
}

std::shared_ptr<const DrawnGeometry> Results::geometry(const std::string& stage) {
    Entry& entry = entries_[stage];
    const StageStatus* status = workspace_ ? findStage(*workspace_, stage) : nullptr;
    if (status == nullptr || !status->manifest || status->manifest->digest == entry.digest)
        return entry.geometry;
    entry.digest = status->manifest->digest;
    worker_.start([this, stage, current = workspace_]() -> Reply {
        return [this, stage, loaded = std::make_shared<const DrawnGeometry>(loadGeometry(*current, stage))] {
            entries_[stage].geometry = loaded;
            onLoaded_();
        };
    });
    return entry.geometry;
}

}  // namespace maquette
