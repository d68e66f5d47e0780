#include "core/pipeline/stages/trim.h"

#include "core/base/parallel.h"
#include "core/pipeline/edits/crop.h"
#include "core/pipeline/edits/erase.h"
#include "core/pipeline/edits/frame_finder.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/stages/align_stage.h"
#include "core/pipeline/stages/object_stage.h"

namespace maquette {
namespace {

/// A mesh loses what was erased from the cloud too, since closing its holes would bring that back.
std::vector<Erasure> erasuresOf(const StageContext& context) {
    std::vector<Erasure> erasures;
    for (const ErasePoints& erase : context.edits<ErasePoints>()) erasures.push_back(erase);
    if (context.obeys<EraseFaces>())
        for (const EraseFaces& erase : context.edits<EraseFaces>()) erasures.push_back(erase);
    return erasures;
}

IsWanted survivorsOf(const StageContext& context) {
    FrameFinder finder(solveOf(context));
    std::vector<std::pair<Similarity, Box>> boxes;
    std::vector<std::pair<Similarity, Lasso>> lassos;
    for (const Crop& crop : context.edits<Crop>())
        boxes.emplace_back(crop.anchoring.solve ? finder.editFromWorld(Crop::kKind, crop.anchoring)
                                                : Similarity{.translation = scanOriginOf(context)},
                           *crop.box);
    const std::size_t ofPoints = context.edits<ErasePoints>().size();
    for (const Erasure& erase : erasuresOf(context))
        lassos.emplace_back(
            finder.editFromWorld(lassos.size() < ofPoints ? ErasePoints::kKind : EraseFaces::kKind,
                                 erase.anchoring),
            erase.lasso);
    return [boxes, lassos](Vec3f position) {
        const auto contains = [&](const auto& edit) {
            return edit.second.contains(edit.first * position.as<double>());
        };
        return std::ranges::all_of(boxes, contains) && std::ranges::none_of(lassos, contains);
    };
}

template <class T>
std::shared_ptr<const T> writeTrimmed(StageContext& context, const Port<T>& port,
                                      const std::function<T()>& compute) {
    Key key = context.keyBeforeEdits();
    std::shared_ptr<const T> result = context.find<T>(key);
    if (!result) result = context.save(key, compute());
    if (std::is_same_v<T, DeviceCloud> && context.obeys<Crop>()) context.writeUnits(kWholeCloud, {key});
    if (const IsWanted isWanted = trimOf(context))
        result = context.save(key = context.key(), partWhere(*result, isWanted));
    context.writeUnits(port, {key});
    return result;
}

}  // namespace

IsWanted trimOf(const StageContext& context) {
    const bool isTrimmed =
        context.obeys<Crop>() && !(context.edits<Crop>().empty() && erasuresOf(context).empty());
    return isTrimmed ? survivorsOf(context) : IsWanted();
}

bool isCutByEdits(const Project& project) {
    return !(savedEdits<Crop>(project).empty() && savedEdits<ErasePoints>(project).empty() &&
             savedEdits<EraseFaces>(project).empty());
}

Reads readsToFindCuts(const CaptureKind&) {
    return {.results = {kPoses}, .ifThere = {kAlignment, kObject}};
}

Stage trimmedByEdits(Stage stage) {
    if (stage.makes(kCloud)) {
        stage.writes.push_back(kWholeCloud);
        ++stage.version;  // Earlier results lack it.
    }
    stage.edits = {savedEdits<Crop>, savedEdits<ErasePoints>};
    if (stage.makes(kMesh)) stage.edits.push_back(savedEdits<EraseFaces>);
    return readingInTheWorld(std::move(stage), readsToFindCuts);
}

Stage captureCloudStage(const Plan& plan, Stage stage) {
    const bool isAlone = plan.captures.size() == 1;
    stage.name = isAlone ? "cloud" : "fuse";
    stage.version += kCloud.format - 1;  // A new format renews every kind's cloud.
    // The version of `objectPartOf`, which other projects need not follow.
    if (optionsFrom<ObjectOptions>(plan.project.settings).isolate) stage.version += 1;
    stage.scope = Scope::Capture;
    stage.reads.ifThere.push_back(kObject);
    // Here too, so that a project that does not have the stage "object" yet has its settings.
    stage.settings.push_back(settingsOf<ObjectOptions>);
    stage.writes = {kCloud};
    return isAlone ? trimmedByEdits(std::move(stage)) : stage;
}

void holdOutOfCuts(const StageContext& context, Buffer<Vec3f>& positions, const Buffer<Vec3f>& before) {
    if (context.edits<Crop>().empty() && erasuresOf(context).empty()) return;
    const IsWanted survives = survivorsOf(context);
    std::vector<Vec3f> now = positions.download();
    const std::vector<Vec3f> earlier = before.download();
    parallelRanges(now.size(), 1 << 14, [&](std::size_t begin, std::size_t end) {
        for (std::size_t i = begin; i < end; ++i)
            if (!survives(now[i])) now[i] = earlier[i];
    });
    positions = {context.backend(), now};
}

void writeCloud(StageContext& context, const std::function<DeviceCloud()>& compute) {
    context.note("points", writeTrimmed(context, kCloud, compute)->positions.count());
}

void writeMesh(StageContext& context, const std::function<DeviceMesh()>& compute) {
    const auto mesh = writeTrimmed(context, kMesh, compute);
    context.note("vertices", mesh->positions.count());
    context.note("faces", mesh->faces.count());
}

}  // namespace maquette
