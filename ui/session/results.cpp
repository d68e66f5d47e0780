#include "ui/session/results.h"

#include "core/pipeline/edits/ground.h"
#include "core/pipeline/edits/place.h"
#include "core/pipeline/exports/mesh.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/stages/object_stage.h"
#include "core/pipeline/stages/solid_stage.h"

namespace maquette {
namespace {

DisplayFrame displayFrameOf(const Workspace& workspace) {
    const Similarity frame = modelFromWorld(workspace);
    return {.displayFromWorld = toQt(frame),
            .isInMetres = isInMetres(workspace),
            .hasGround = !savedEdits<Ground>(workspace.project()).empty() || isIsolated(workspace.results())};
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

SolvedCameras loadCameras(const std::shared_ptr<const Workspace>& workspace, int capture) {
    SolvedCameras solved{workspace, capture,
                         std::make_shared<const SparseModel>(*posesOf(*workspace, capture))};
    const SparseModel& model = *solved.model;
    for (int photo = 0; photo < int(model.photos.size()); ++photo)
        if (model.photos[photo].placed &&
            workspace->captures()[workspace->photos()[photo].capture].kind->hasCameras)
            solved.glyphs.push_back(
                {photo, model.photos[photo].cameraFromWorld.as<float>(), model.lensOf(photo).as<float>()});
    solved.points = tiePointsOf(model);
    if (capture == kNone) solved.display = displayFrameOf(*workspace);
    return solved;
}

template <class Result>
DrawnGeometry verticesOf(const std::shared_ptr<const Result>& result) {
    // Scans without colours are all one grey, which shows nothing unless it is lit.
    constexpr std::size_t kTested = 100'000;
    const std::vector<Rgba8> first =
        result->colors.download(0, minOf<std::size_t>(result->colors.size(), kTested));
    const bool isPlain = std::adjacent_find(first.begin(), first.end(), std::not_equal_to()) == first.end();
    return {.positions = arrayOf(result, result->positions),
            .normals = arrayOf(result, result->normals),
            .colors = isPlain ? nullptr : arrayOf(result, result->colors),
            .deviations = result->deviations.download()};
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

DrawnGeometry drawnSolid(SolidBody body) {
    Geometry& shape = body.shape;
    transform(shape, body.worldFromShape);
    for (Vec3f& position : shape.positions) position += shape.origin.as<float>();
    return {.positions = hostArray(std::move(shape.positions)),
            .normals = hostArray(std::move(shape.normals)),
            .colors = hostArray(std::move(shape.colors)),
            .faces = hostArray(std::move(shape.faces)),
            .deviations = std::move(shape.deviations)};
}

DrawnGeometry loadGeometry(const Workspace& workspace, const std::string& stage) {
    DrawnGeometry geometry;
    const Reader results = workspace.resultsAt(stage);
    const Stage& maker = *workspace.stage(stage).stage;
    if (maker.makes(kCloud)) {
        const auto cloud = results.read(kCloud);
        geometry = verticesOf(cloud);
        geometry.footprints = arrayOf(cloud, cloud->footprints);
    } else if (maker.makes(kSolid)) {
        geometry = drawnSolid(*results.read(kSolid));
    } else if (maker.makes(kTexturedMesh)) {
        geometry = drawnMesh(*results.read(kTexturedMesh));
        for (DrawnPage& page : geometry.pages)
            moveToDevice(workspace.store().backend(),
                         {&page.positions, &page.normals, &page.uvs, &page.faces, &page.atlas});
    } else {
        const auto mesh = results.read(kMesh);
        geometry = verticesOf(mesh);
        geometry.faces = arrayOf(mesh, mesh->faces);
    }
    workspace.store().backend().synchronize();
    return geometry;
}

/// Changes with the edits that `displayFrameOf` obeys.
std::string frameKeyOf(const Workspace& workspace) {
    Key key("frame");
    for (const Edit* edit : frameEdits(workspace.project()))
        for (const double number : edit->numbers) key.add(number);
    return key.name();
}

}  // namespace

DrawnGeometry drawnMesh(const TexturedMesh& mesh) {
    const Geometry& shape = mesh.geometry;
    return {.positions = hostArray(shape.positions),
            .normals = hostArray(shape.normals),
            .colors = hostArray(shape.colors),
            .faces = hostArray(shape.faces),
            .pages = drawnPages(mesh),
            .deviations = shape.deviations};
}

const StageStatus* findStage(const Workspace& workspace, const std::string& name) {
    for (const StageStatus& status : workspace.everyStage())
        if (status.name == name) return &status;
    return nullptr;
}

int frameOf(const Workspace& workspace, const std::string& stage) {
    return workspace.captures().size() > 1 ? workspace.stage(stage).capture : kNone;
}

const StageStatus& posesStage(const Workspace& workspace, int capture) {
    const Graph& graph = workspace.graph();
    return workspace.stage(capture == kNone ? posesStageOf(graph) : posesStageOfCapture(graph, capture));
}

bool isDense(const Workspace& workspace, const std::string& stage) {
    const Stage& maker = *workspace.stage(stage).stage;
    return maker.makes(kCloud) || makesMesh(maker) || maker.makes(kSolid);
}

std::string versionOf(const StageStatus& status) {
    return status.recipe + status.manifest->digest;
}

std::string inputNoun(const std::vector<Capture>& captures) {
    return kindOf(captures) == captures.front().kind->name ? captures.front().kind->noun : "input";
}

Photo pictureOf(const Workspace& workspace, const std::string& inputName) {
    const Input& input = workspace.project().input(inputName);
    if (!captureKindNamed(input.kind).views) return {};
    if (input.companions.contains("color"))
        return {.name = input.name, .path = input.companions.at("color"), .hash = input.hash + "color"};
    for (const Photo& photo : workspace.photos())
        if (photo.name == inputName) return photo;
    return {.name = input.name,
            .path = input.path,
            .hash = input.hash,
            .input = input.kind == "rgbd" ? std::make_shared<const Input>(input) : nullptr};
}

Results::Results(std::function<void()> onLoaded, std::function<void(const ErrorInfo&)> onError)
    : onLoaded_(std::move(onLoaded)), worker_(1, std::move(onError)) {}

void Results::setWorkspace(std::shared_ptr<const Workspace> workspace, const std::string& stage) {
    workspace_ = std::move(workspace);
    const int before = std::exchange(capture_, workspace_ ? frameOf(*workspace_, stage) : kNone);
    const StageStatus* status = workspace_ ? &posesStage(*workspace_, capture_) : nullptr;
    const bool isSolved =
        workspace_ && (status->manifest || (status->isPassedOver && arePosesSolved(*workspace_)));
    if (workspace_ && !isSolved && capture_ == before) return;
    const std::string digest = !isSolved ? "" : status->manifest ? versionOf(*status) : status->recipe;
    if (std::exchange(camerasDigest_, digest) != digest || !isSolved) {
        worker_.abandon();
        cameras_.reset();
        entries_.clear();
        frameKey_.clear();
    }
    if (!isSolved || frameKey_ == frameKeyOf(*workspace_)) return;
    frameKey_ = frameKeyOf(*workspace_);
    worker_.start([this, current = workspace_, capture = capture_]() -> Reply {
        return [this, loaded = std::make_shared<const SolvedCameras>(loadCameras(current, capture))] {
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
