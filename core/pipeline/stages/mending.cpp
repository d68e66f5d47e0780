#include "core/pipeline/stages/mending.h"

#include <fmt/core.h>

#include "core/io/image_file.h"
#include "core/mend/repair.h"
#include "core/pipeline/edits/frame_finder.h"
#include "core/pipeline/edits/history.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/workspace.h"

namespace maquette {
namespace {

/// The places among the edits of those that found nothing to do.
using Idle = std::vector<int>;
/// Each is a whole model.
constexpr std::size_t kStatesKept = 8;

TexturedMesh onHost(const TexturedMesh& mesh) {
    return mesh;
}

TexturedMesh onHost(const DeviceMesh& mesh) {
    return {download(mesh)};
}

template <class T>
T storedForm(Backend& backend, TexturedMesh mesh) {
    const auto up = [&]<class V>(const std::vector<V>& values) {
        return values.empty() ? Buffer<V>() : Buffer<V>(backend, values);
    };
    const Geometry& shape = mesh.geometry;
    if constexpr (std::is_same_v<T, TexturedMesh>)
        return mesh;
    else
        return {up(shape.positions), up(shape.normals), up(shape.colors), up(shape.faces),
                up(shape.deviations)};
}

double faceCountOf(const TexturedMesh& mesh) {
    return double(mesh.geometry.faces.size());
}

double faceCountOf(const DeviceMesh& mesh) {
    return mesh.faces.count();
}

}  // namespace

bool applyMend(TexturedMesh& mesh, const Mend& edit, const Similarity& editFromWorld) {
    mend::Flags selected = mend::selectionOf(mesh.geometry, edit.picks, editFromWorld);
    if (edit.action == "smooth") return mend::smooth(mesh.geometry, selected);
    if (edit.action == "flatten") return mend::flatten(mesh.geometry, selected);
    if (edit.action == "fill") {
        Image<Rgba8> page;
        const bool isFilled = mend::fillHoles(
            mesh, selected, page, [](const std::string& file) { return decodePhoto(file, "The atlas"); });
        if (!page.pixels.empty()) mesh.pages.push_back(encodeJpeg(page.view(), {.quality = 92}));
        return isFilled;
    }
    if (edit.action == "keep") mend::select(selected, mesh.geometry, {mend::Pick::Kind::Invert});
    const bool isCut = mend::removeFaces(mesh, selected);
    if (!mesh.geometry.faces.empty()) return isCut;
    throw Error(
        {.code = "empty_crop",
         .subject = "The edit \"mend " + edit.action + '"',
         .cause = "it leaves nothing of the model",
         .remedy =
             "Select less, or undo it. In a script, positions are those of the exported files, with z up.",
         .fault = Fault::Job});
}

std::string whyIdle(const Mend& edit) {
    return edit.action == "fill"   ? "no hole with most of its rim"
           : edit.action == "keep" ? "the whole model"
                                   : "no faces to work on";
}

void dropOldMendedState(const Workspace& current) {
    const Project& project = current.project();
    const std::vector<const Edit*> mends = savedEdits<Mend>(project);
    if (mends.size() <= kStatesKept) return;
    Project earlier = project;
    goToEdit(earlier, std::size_t(mends[mends.size() - kStatesKept] - project.edits.data()));
    if (savedEdits<Mend>(earlier).size() != mends.size() - kStatesKept) return;  // Some were forgotten since.
    const std::shared_ptr<ResultStore> store(&current.store(), [](ResultStore*) {});
    const Workspace workspace(earlier, store);
    const StageStatus& status = mendedStage(workspace);
    if (!isUpToDate(status)) return;
    store->remove(status.key + kManifestSuffix);
    for (const Manifest::Output& output : status.manifest->outputs)
        for (const Manifest::File& file : output.files) store->remove(file.name);
}

Stage mendedByEdits(Stage stage) {
    stage.edits.push_back(savedEdits<Mend>);
    return stage;
}

template <class T>
void writeMended(StageContext& context, const Port<T>& port, const std::function<T()>& compute,
                 const Roster& roster) {
    const std::vector<Mend> edits = context.obeys<Mend>() ? context.edits<Mend>() : std::vector<Mend>();
    std::vector<Key> keys{context.keyBeforeEdits()};
    for (const Mend& edit : edits) addEdit(keys.emplace_back(Key(keys.back())), savedForm(edit));
    const auto meshKey = [&](std::size_t done) { return Key(keys[done]).add(port.name); };
    const auto idleKey = [&](std::size_t done) { return Key(keys[done]).add("idle"); };

    std::shared_ptr<const T> result;
    Idle idle;
    std::size_t done = edits.size();
    for (; done > 0; --done) {
        const auto known = context.find<Idle>(idleKey(done));
        result = known ? context.find<T>(meshKey(done)) : nullptr;
        if (!result) continue;
        idle = *known;
        break;
    }
    if (!result && !edits.empty()) result = context.find<T>(meshKey(0));
    if (!result) result = context.save(meshKey(0), compute());
    if (done < edits.size()) {
        FrameFinder finder(solveOf(context));
        TexturedMesh mesh = onHost(*result);
        for (; done < edits.size(); ++done) {
            context.checkpoint(1);
            if (!applyMend(mesh, edits[done], finder.editFromWorld(Mend::kKind, edits[done].anchoring)))
                idle.push_back(int(done));
        }
        result = context.save(meshKey(done), storedForm<T>(context.backend(), std::move(mesh)));
        context.save(idleKey(done), idle);
    }
    if (done > 0) context.keep(idleKey(done));
    for (const int place : idle)
        context.warn({"idle_mend",
                      fmt::format("Mend {} of {} ({}) changes nothing: its selection holds {}.", place + 1,
                                  edits.size(), edits.at(place).action, whyIdle(edits[place]))});
    context.note("faces", faceCountOf(*result));
    context.writeUnits(port, {meshKey(done)}, roster);
}

template void writeMended(StageContext&, const Port<TexturedMesh>&, const std::function<TexturedMesh()>&,
                          const Roster&);
template void writeMended(StageContext&, const Port<DeviceMesh>&, const std::function<DeviceMesh()>&,
                          const Roster&);

}  // namespace maquette
