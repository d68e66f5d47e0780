#include "core/pipeline/stages/trim.h"

#include "core/pipeline/edits/crop.h"
#include "core/pipeline/frames.h"

namespace maquette {
namespace {

template <class Erase>
IsWanted survivorsOf(const StageContext& context) {
    const std::vector<Anchor> world = anchorsOf(context);
    std::vector<std::pair<Similarity, Box>> boxes;
    std::vector<std::pair<Similarity, Lasso>> lassos;
    for (const Crop& crop : context.edits<Crop>())
        boxes.emplace_back(editFromWorld(Crop::kKind, crop.anchors, world), *crop.box);
    for (const Erase& erase : context.edits<Erase>())
        lassos.emplace_back(editFromWorld(Erase::kKind, erase.anchors, world), erase.lasso);
    return [boxes, lassos](Vec3f position) {
        const auto contains = [&](const auto& edit) {
            return edit.second.contains(edit.first * position.as<double>());
        };
        return std::ranges::all_of(boxes, contains) && std::ranges::none_of(lassos, contains);
    };
}

template <class Erase, class T>
std::shared_ptr<const T> writeTrimmed(StageContext& context, const Port<T>& port,
                                      const std::function<T()>& compute) {
    Key key = context.keyBeforeEdits();
    std::shared_ptr<const T> result = context.find<T>(key);
    if (!result) result = context.save(key, compute());
    if (context.obeys<Crop>() && !(context.edits<Crop>().empty() && context.edits<Erase>().empty()))
        result = context.save(key = context.key(), partWhere(*result, survivorsOf<Erase>(context)));
    context.writeUnits(port, {key});
    return result;
}

}  // namespace

template <class Erase>
Stage trimmedBy(Stage stage) {
    stage.edits = {savedEdits<Crop>, savedEdits<Erase>};
    return readingInTheWorld(std::move(stage), [](const CaptureKind&) { return Reads{{kPoses}}; });
}
template Stage trimmedBy<ErasePoints>(Stage);
template Stage trimmedBy<EraseFaces>(Stage);

Stage captureCloudStage(const Plan& plan, Stage stage) {
    const bool isAlone = plan.captures.size() == 1;
    stage.name = isAlone ? "cloud" : "fuse";
    stage.scope = Scope::Capture;
    stage.writes = {kCloud};
    return isAlone ? trimmedBy<ErasePoints>(std::move(stage)) : stage;
}

void writeCloud(StageContext& context, const std::function<DeviceCloud()>& compute) {
    context.note("points", writeTrimmed<ErasePoints>(context, kCloud, compute)->positions.count());
}

void writeMesh(StageContext& context, const std::function<DeviceMesh()>& compute) {
    const auto mesh = writeTrimmed<EraseFaces>(context, kMesh, compute);
    context.note("vertices", mesh->positions.count());
    context.note("faces", mesh->faces.count());
}

}  // namespace maquette
