#include "core/pipeline/frames.h"

#include "core/pipeline/edits/ground.h"
#include "core/pipeline/edits/scale.h"
#include "core/pipeline/stages/align_stage.h"
#include "core/pipeline/stages/georeference_stage.h"
#include "core/pipeline/stages/register_stage.h"
#include "core/project/soundness.h"
#include "core/sfm/frame_fit.h"
#include "core/sfm/upright.h"

namespace maquette {
namespace {

std::shared_ptr<const SparseModel> checkedPoses(const Reader& capture) {
    std::shared_ptr<const SparseModel> poses = capture.read(kPoses);
    requireSound(!poses || poses->photos.size() == capture.rosterOf(kPoses).size());
    return poses;
}

std::vector<Anchor> moved(std::vector<Anchor> anchors, const Similarity& newFromOld) {
    for (Anchor& anchor : anchors) anchor.cameraFromFrame = movedCamera(anchor.cameraFromFrame, newFromOld);
    return anchors;
}

Vec3d meanCentre(const std::vector<Anchor>& anchors) {
    Vec3d sum;
    for (const Anchor& anchor : anchors) sum += anchor.cameraFromFrame.centre();
    return sum / double(anchors.size());
}

std::string lastMakerOf(const Graph& graph, const PortName& port, int capture) {
    for (const int maker : graph.makersOf(port.name, capture, int(graph.nodes.size())))
        if (!graph.nodes[maker].isSkipped) return graph.nodes[maker].name;
    return {};
}

std::vector<PlacedCapture> capturesIn(const Workspace& workspace, int capture) {
    if (capture == kNone) return placedCaptures(workspace.results());
    return {{workspace.results().captures()[capture]}};
}

template <class T>
std::shared_ptr<const T> ofFirstCapture(const Workspace& workspace, const Port<T>& port) {
    const std::vector<PlacedCapture> placed = placedCaptures(workspace.results());
    return placed.empty() ? nullptr : placed.front().results.read(port);
}

}  // namespace

std::vector<PlacedCapture> placedCaptures(const Reader& project) {
    const std::vector<Reader> captures = project.captures();
    if (captures.size() == 1) return {{captures.front()}};
    const auto placement = project.read(kPlacement);
    if (!placement) return {};
    requireSound(placement->captures.size() == captures.size());
    std::vector<PlacedCapture> placed;
    for (int index = 0; index < int(captures.size()); ++index)
        if (const CapturePose& pose = placement->captures[index]; pose.fate == CaptureFate::Placed)
            placed.insert(index == placement->reference ? placed.begin() : placed.end(),
                          {captures[index], pose.worldFromCapture});
    return placed;
}

Stage readingInTheWorld(Stage stage, std::function<Reads(const CaptureKind&)> reads) {
    stage.reads.results.push_back(kPlacement);
    stage.readsOfEachCapture = [earlier = stage.readsOfEachCapture,
                                reads = std::move(reads)](const CaptureKind& kind) {
        return earlier ? earlier(kind) + reads(kind) : reads(kind);
    };
    return stage;
}

std::string posesStageOf(const Graph& graph) {
    return graph.captures.size() == 1 ? posesStageOfCapture(graph, 0) : lastMakerOf(graph, kPlacement, kNone);
}

std::string posesStageOfCapture(const Graph& graph, int capture) {
    return lastMakerOf(graph, kPoses, capture);
}

bool arePosesSolved(const Workspace& workspace) {
    const std::vector<PlacedCapture> placed = placedCaptures(workspace.results());
    return !placed.empty() && !placed.front().results.rosterOf(kPoses).empty();
}

std::optional<SparseModel> posesOf(const Workspace& workspace, int capture) {
    const std::vector<PlacedCapture> wanted = capturesIn(workspace, capture);
    if (wanted.empty() || !wanted.front().results.read(kPoses)) return {};
    SparseModel all{.photos = std::vector<PhotoPose>(workspace.photos().size())};
    for (const auto& [results, worldFromCapture] : wanted) {
        SparseModel own = *checkedPoses(results);
        if (worldFromCapture) transform(own, *worldFromCapture);
        insertModel(all, std::move(own), results.rosterOf(kPoses));
    }
    return all;
}

PosedPhotos viewsOf(const Reader& project) {
    const std::vector<PlacedCapture> placed = placedCaptures(project);
    const bool hasPhotos =
        std::ranges::any_of(placed, [](const auto& one) { return one.results.kind().hasPhotos; });
    PosedPhotos all;
    for (const auto& [results, worldFromCapture] : placed) {
        if (!results.kind().views || results.kind().hasPhotos != hasPhotos) continue;
        PosedPhotos own = results.kind().views.get(results);
        if (worldFromCapture) transform(own.model, *worldFromCapture);
        std::vector<int> places;
        for (Photo& photo : own.photos) {
            places.push_back(int(all.photos.size()));
            all.photos.push_back(std::move(photo));
        }
        all.model.photos.resize(all.photos.size());
        insertModel(all.model, std::move(own.model), places);
    }
    return all;
}

SeenPoint sightingsOf(const Workspace& workspace, int capture, Vec3f position, const Checkpoint& checkpoint) {
    SeenPoint seen{position};
    for (const auto& [results, worldFromCapture] : capturesIn(workspace, capture)) {
        if (!results.kind().sightings || !checkedPoses(results)) continue;
        const Vec3f own =
            (inverse(worldFromCapture.value_or(Similarity{})) * position.as<double>()).as<float>();
        for (SeenPoint::Sighting sighting :
             results.kind().sightings.get(results, own, checkpoint).sightings) {
            sighting.photo = results.rosterOf(kPoses)[sighting.photo];
            seen.sightings.push_back(sighting);
        }
    }
    std::ranges::stable_sort(seen.sightings, {}, &SeenPoint::Sighting::errorPx);
    return seen;
}

std::vector<Anchor> anchorsOfCapture(const Reader& capture) {
    const auto poses = checkedPoses(capture);
    const std::vector<std::string> names = capture.namesOf(capture.rosterOf(kPoses));
    std::vector<Anchor> anchors;
    for (std::size_t photo = 0; photo < names.size(); ++photo)
        if (poses->photos[photo].placed)
            anchors.push_back({names[photo], poses->photos[photo].cameraFromWorld});
    return anchors;
}

std::vector<Anchor> anchorsOf(const Reader& project) {
    std::vector<Anchor> anchors;
    for (const auto& [results, worldFromCapture] : placedCaptures(project))
        for (Anchor& anchor : worldFromCapture ? moved(anchorsOfCapture(results), *worldFromCapture)
                                               : anchorsOfCapture(results))
            anchors.push_back(std::move(anchor));
    return anchors;
}

std::vector<Anchor> currentAnchors(const Workspace& workspace) {
    return moved(anchorsOf(workspace.results()), modelFromWorld(workspace));
}

Similarity editFromWorld(const std::string& editKind, const std::vector<Anchor>& then,
                         const std::vector<Anchor>& now) {
    if (then.empty()) return {};
    std::map<std::string_view, const Rigid3d*> byName;
    for (const Anchor& anchor : now) byName[anchor.photo] = &anchor.cameraFromFrame;
    std::vector<CameraTwice> cameras;
    for (const auto& [photo, pose] : then)
        if (const auto found = byName.find(photo); found != byName.end())
            cameras.push_back({pose, *found->second});
    if (cameras.size() >= 2) return fitFrame(cameras);
    throw Error({.code = "lost_edit",
                 .subject = "The " + editKind + " edit",
                 .cause = "fewer than two of the photos that it was made with are placed now",
                 .remedy = "Undo it, or enable those photos again.",
                 .fault = Fault::Job});
}

Similarity modelFromWorld(const Workspace& workspace) {
    Similarity frame;
    const std::vector<const Edit*> edits = workspace.project().editsOf({Ground::kKind, Scale::kKind});
    const std::vector<Anchor> world = edits.empty() ? std::vector<Anchor>() : anchorsOf(workspace.results());
    if (world.empty()) return frame;
    for (const Edit* edit : edits) {
        const Similarity fromEdit = frame * inverse(editFromWorld(edit->kind, edit->anchors, world));
        if (const auto scale = editAs<Scale>(*edit))
            frame =
                Similarity{.scale = scale->lengthM / norm(fromEdit * scale->b - fromEdit * scale->a)} * frame;
        if (const auto ground = editAs<Ground>(*edit))
            frame = grounding(fromEdit * ground->a, fromEdit * ground->b, fromEdit * ground->c,
                              frame * meanCentre(world)) *
                    frame;
    }
    return frame;
}

bool isInMetres(const Workspace& workspace) {
    const auto isMetric = [](const PlacedCapture& one) { return one.results.kind().isInMetres; };
    return std::ranges::any_of(placedCaptures(workspace.results()), isMetric) || georeferenceOf(workspace) ||
           !savedEdits<Scale>(workspace.project()).empty();
}

std::shared_ptr<const Georeference> georeferenceOf(const Workspace& workspace) {
    return ofFirstCapture(workspace, kGeoreference);
}

Vec3d scanOriginOf(const Workspace& workspace) {
    const auto alignment = ofFirstCapture(workspace, kAlignment);
    return alignment && workspace.project().editsOf({Ground::kKind, Scale::kKind}).empty() ? alignment->origin
                                                                                           : Vec3d{};
}

}  // namespace maquette
