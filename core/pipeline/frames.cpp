#include "core/pipeline/frames.h"

#include "core/pipeline/edits/frame_finder.h"
#include "core/pipeline/edits/ground.h"
#include "core/pipeline/edits/place.h"
#include "core/pipeline/edits/scale.h"
#include "core/pipeline/stages/align_stage.h"
#include "core/pipeline/stages/georeference_stage.h"
#include "core/pipeline/stages/markers.h"
#include "core/pipeline/stages/register_stage.h"
#include "core/project/phones.h"
#include "core/project/soundness.h"
#include "core/project/supplied.h"
#include "core/sfm/upright.h"

namespace maquette {
namespace {

std::shared_ptr<const SparseModel> checkedPoses(const Reader& capture) {
    std::shared_ptr<const SparseModel> poses = capture.read(kPoses);
    requireSound(!poses || poses->photos.size() == capture.rosterOf(kPoses).size());
    return poses;
}

/// A depth camera that is off by less than this, in metres, is where it was: on a tripod all its motion is
/// noise.
constexpr double kRecordingSlackM = 0.1;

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
std::shared_ptr<const T> ofFirstCapture(const Reader& project, const Port<T>& port) {
    const std::vector<PlacedCapture> placed = placedCaptures(project);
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

Solve solveOfCapture(const Reader& capture) {
    const auto poses = checkedPoses(capture);
    const Roster& roster = capture.rosterOf(kPoses);
    const std::vector<std::string> names = capture.namesOf(roster), contents = capture.contentsOf(roster);
    Solve solve{.isMeasured = capture.kind().isMeasured,
                .slack = capture.kind().isInMetres ? kRecordingSlackM : 0};
    for (std::size_t photo = 0; photo < names.size(); ++photo)
        if (poses->photos[photo].placed)
            solve.anchors.push_back({names[photo], poses->photos[photo].cameraFromWorld, contents[photo]});
    return solve;
}

Solve solveOf(const Reader& project) {
    Solve all;
    for (int capture = 0; const auto& [results, worldFromCapture] : placedCaptures(project)) {
        Solve own = solveOfCapture(results);
        all.isMeasured = all.isMeasured || own.isMeasured;
        all.slack = maxOf(all.slack, own.slack * worldFromCapture.value_or(Similarity{}).scale);
        for (Anchor& anchor : own.anchors) {
            if (worldFromCapture)
                anchor.cameraFromFrame = movedCamera(anchor.cameraFromFrame, *worldFromCapture);
            anchor.capture = capture;
            all.anchors.push_back(std::move(anchor));
        }
        ++capture;
    }
    return all;
}

Similarity modelFromSolve(const Project& project, const Solve& solve) {
    Similarity frame;
    const std::vector<const Edit*> edits = frameEdits(project);
    if (edits.empty() || solve.anchors.empty()) return frame;
    FrameFinder finder(solve);
    const Vec3d viewpoint = meanCentre(solve.anchors);
    for (const Edit* edit : edits) {
        const Similarity fromEdit = frame * inverse(finder.editFromWorld(edit->kind, edit->anchoring));
        if (const auto scale = editAs<Scale>(*edit))
            frame = Similarity{.scale = scale->factor() / fromEdit.scale} * frame;
        if (edit->kind == Move::kKind || edit->kind == Origin::kKind) {
            Placing placing;
            EditFields saved(*edit);
            placing.fields(saved);
            const auto& [turn, shift] = placing.newFromOld;
            frame =
                Similarity{.scale = fromEdit.scale} * Similarity{1, turn, shift} * inverse(fromEdit) * frame;
        }
        if (const auto ground = editAs<Ground>(*edit))
            frame = grounding(fromEdit * ground->a, fromEdit * ground->b, fromEdit * ground->c,
                              frame * viewpoint) *
                    frame;
    }
    return frame;
}

Similarity modelFromWorld(const Workspace& workspace) {
    if (frameEdits(workspace.project()).empty()) return {};
    return modelFromSolve(workspace.project(), solveOf(workspace.results()));
}

bool isInMetres(const Workspace& workspace) {
    // Scans beside photos with markers give the world their own unit, which may prove to be the metre.
    constexpr double kSameUnit = 0.05;
    const auto isMetric = [](const PlacedCapture& one) {
        return one.results.kind().isInMetres ||
               (one.results.read(kTrueScale) &&
                std::abs(one.worldFromCapture.value_or(Similarity{}).scale - 1) < kSameUnit);
    };
    const Input* const supplied = suppliedInput(workspace.project(), "cameras");
    return std::ranges::any_of(placedCaptures(workspace.results()), isMetric) ||
           (supplied != nullptr && !phoneExportOf(*supplied).empty()) ||
           ofFirstCapture(workspace.results(), kGeoreference) ||
           !savedEdits<Scale>(workspace.project()).empty();
}

bool overrulesTheMap(const Project& project) {
    constexpr double kRounding = 1e-9;
    const auto rescales = [](const Scale& scale) { return std::abs(scale.factor() - 1) > kRounding; };
    return !project.editsOf({Ground::kKind, Move::kKind, Origin::kKind}).empty() ||
           std::ranges::any_of(editsOf<Scale>(project), rescales);
}

bool isWorldOnTheMap(const Workspace& workspace) {
    return ofFirstCapture(workspace.results(), kGeoreference) || norm(scanOriginOf(workspace.results())) > 0;
}

std::shared_ptr<const Georeference> georeferenceOf(const Workspace& workspace) {
    return overrulesTheMap(workspace.project()) ? nullptr
                                                : ofFirstCapture(workspace.results(), kGeoreference);
}

Vec3d scanOriginOf(const Reader& project) {
    const auto alignment = ofFirstCapture(project, kAlignment);
    return alignment ? alignment->origin : Vec3d{};
}

Similarity uprightExportFromWorld(const Workspace& workspace) {
    return Similarity{.translation = exportOrigin(workspace.project(), scanOriginOf(workspace.results()))} *
           modelFromWorld(workspace);
}

Vec3d exportOrigin(const Project& project, Vec3d scanOrigin) {
    if (!savedEdits<Origin>(project).empty()) return {};
    return {scanOrigin.x, scanOrigin.y, savedEdits<Ground>(project).empty() ? scanOrigin.z : 0};
}

}  // namespace maquette
