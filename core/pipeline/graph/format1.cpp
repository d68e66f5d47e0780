#include "core/pipeline/graph/format1.h"

#include <algorithm>
#include <sstream>

#include "core/pipeline/graph/keys.h"
#include "core/project/soundness.h"
#include "core/project/supplied.h"

namespace maquette {
namespace {

// Format 1 named a result by a chain of hashes through all the stages before it. Everything in this file says
// what was saved then, so none of it follows today's names and defaults.

struct SavedManifest {
    struct Part {
        int photo = -1;  ///< -1 for the stage's result as a whole, and lower for a further one.
        std::string name, checksum;
    };
    std::vector<Part> parts;
    std::string madeFrom, digest;
    std::vector<std::pair<int, std::string>> leftOut;
    Manifest rest;
};

void transfer(Archive& archive, SavedManifest::Part& part) {
    archive(part.photo, part.name, part.checksum);
}

void transfer(Archive& archive, SavedManifest& saved) {
    archive(saved.parts, saved.madeFrom, saved.digest, saved.rest.backend, saved.rest.seconds,
            saved.rest.warnings, saved.leftOut, saved.rest.figures);
}

struct SavedStage {
    const char* name;
    std::string defaults;
    std::vector<std::string> editKinds;
    std::map<int, const char*> ports;  ///< By a part's number; 0 stands for those of photos.
};

std::vector<SavedStage> savedStages(const std::string& kind) {
    const auto cloud = [](const char* defaults) {
        return SavedStage{"cloud", defaults, {"crop", "erase_points"}, {{-1, "cloud"}}};
    };
    const auto mesh = [](const std::string& maxHole) {
        return SavedStage{"mesh",
                          "mesh.cell_size=2 mesh.max_cells=5000000 mesh.max_hole=" + maxHole +
                              " mesh.max_bare=250 mesh.min_piece=0.002 mesh.smoothing=2",
                          {"crop", "erase_faces"},
                          {{-1, "mesh"}}};
    };
    const SavedStage texture{
        "texture",
        "quality=normal mesh.max_faces=1000000 texture.photo_size=0 texture.page_size=4096 "
        "texture.max_pages=16 texture.seam_cost=3 texture.reject_outliers=true texture.level_exposure=true "
        "texture.level_seams=true",
        {},
        {{-1, "textured_mesh"}}};
    if (kind == "scans")
        return {{"align",
                 "align.metric=auto align.guesses=4 align.iterations=30 align.min_overlap=0.1 "
                 "align.min_agreement=0.75 align.seed=0",
                 {"start"},
                 {{-1, "poses"}, {-7, "alignment"}, {0, "scan_samples"}}},
                cloud("cloud.max_points=40000000 cloud.flip_normals=false"),
                mesh("30")};
    if (kind == "rgbd")
        return {{"track",
                 "camera.intrinsics= rgbd.depth_scale=0 rgbd.voxel_size=0 rgbd.max_depth=0 "
                 "rgbd.register_color=true track.coarse_iterations=4 track.middle_iterations=5 "
                 "track.fine_iterations=10 track.max_distance=0.1 track.max_angle=20 track.color_weight=1 "
                 "track.tolerance=0.00025 track.target=model track.close_loops=true",
                 {},
                 {{-1, "poses"}, {-6, "recording"}}},
                cloud("quality=normal"),
                mesh("30"),
                texture};
    return {{"features",
             "features.detector=dog features.descriptor=sift features.max_count=8192 features.max_side=3200 "
             "features.contrast=0.8 features.harris_k=0.04 features.harris_window=gaussian "
             "features.harris_radius=3 features.harris_min_response=1e-07 features.fast_threshold=20 "
             "features.fast_arc=9 features.fast_suppress=true features.margin=3 features.orb_levels=8 "
             "features.orb_level_ratio=1.2 features.skip_blurred=true",
             {},
             {{0, "features"}}},
            {"matches",
             "matches.accept=ratio matches.ratio=0.8 matches.margin=16 matches.cross_check=true "
             "matches.verify=true matches.guided=false matches.max_error=0 matches.min_inliers=15 "
             "matches.pairs=auto",
             {},
             {{-1, "pairs"}, {-3, "backdrop_photos"}}},
            {"cameras",
             "camera.intrinsics= camera.sharing=auto cameras.max_error=4 cameras.min_angle=1.5 "
             "cameras.min_inliers=15 cameras.lens=auto gps.enabled=true control.file= control.accuracy=0.02",
             {"tie"},
             {{-1, "poses"}, {-4, "georeference"}, {-5, "other_models"}}},
            {"depth",
             "quality=normal depth.max_size=0 depth.neighbors=8 depth.min_views=3 depth.mask_black=true "
             "depth.mask_sky=true depth.smoothness=0.1 depth.max_uncertainty=1.5",
             {},
             {{0, "depth_maps"}}},
            cloud("cloud.turntable=auto"),
            mesh("150"),
            {"refine",
             "quality=normal refine.enabled=true refine.max_size=0 refine.scales=2 refine.iterations=6 "
             "refine.step=2 refine.step_decay=0.98 refine.neighbors=8 refine.direction=alternating "
             "refine.smoothness=1 refine.rigidity=0.2 refine.face_area=8 refine.max_hole=12",
             {},
             {{-1, "mesh"}, {-8, "refine_details"}}},
            texture};
}

void addEdits(Key& key, const Project& project, const std::vector<std::string>& kinds) {
    const std::vector<const Edit*> crops = project.editsOf({"crop"});
    for (const Edit* edit : project.editsOf(kinds)) {
        if (edit->kind == "crop" && (edit != crops.back() || edit->numbers.empty())) continue;
        Edit unanchored = *edit;
        unanchored.anchoring = {};
        addEdit(key, unanchored);
        if (!edit->anchoring.solve) continue;
        for (const Anchor& anchor : edit->anchoring.solve->anchors) {
            const Vec3d centre = anchor.cameraFromFrame.centre();
            key.add(anchor.photo).add(centre.x).add(centre.y).add(centre.z);
        }
    }
}

std::string keyOf(const SavedStage& stage, const Project& project, const SettingValues& settings,
                  const std::string& keyBefore) {
    Key key(stage.name);
    key.add(1);
    if (const Input* supplied = suppliedInput(project, stage.name)) key.add(supplied->hash);
    std::istringstream defaults(stage.defaults);
    for (std::string name, value; std::getline(defaults, name, '=');) {
        std::getline(defaults, value, ' ');
        if (const auto given = settings.find(name); given != settings.end() && given->second != value)
            key.add(name).add(essenceOf(name, given->second));
        value.clear();
    }
    if (const Branch* branch = project.branchOf(stage.name))
        for (const BranchChange& change : branch->changes)
            key.add(change.step).add(change.key).add(change.value);
    addEdits(key.add(keyBefore), project, stage.editKinds);
    return key.name();
}

Manifest converted(const SavedManifest& saved, const SavedStage& stage,
                   const std::vector<std::string>& photos) {
    Manifest manifest = saved.rest;
    manifest.photos = photos;
    for (const auto& [photo, reason] : saved.leftOut) {
        requireSound(isIndex(photo, photos.size()));
        manifest.leftOut.emplace_back(photos[photo], reason);
    }
    Manifest::Output ofPhotos{stage.ports.contains(0) ? stage.ports.at(0) : ""};
    for (const auto& [photo, name, checksum] : saved.parts) {
        if (isIndex(photo, photos.size())) {
            ofPhotos.photos.push_back(photos[photo]);
            ofPhotos.files.push_back({name, checksum});
        } else if (stage.ports.contains(photo)) {
            manifest.outputs.push_back({stage.ports.at(photo), 1, photos, {{name, checksum}}});
        } else {
            manifest.spares.push_back({name, checksum});
        }
    }
    if (!ofPhotos.files.empty()) manifest.outputs.push_back(std::move(ofPhotos));
    manifest.seal();
    return manifest;
}

/// A stage that has been split off since gets the files of the one that did its work, and nothing else.
void addSplitStage(std::map<std::string, Manifest>& results, const char* name, const char* from) {
    if (!results.contains(from)) return;
    const Manifest& source = results.at(from);
    Manifest& manifest = results[name] = {.key = name, .outputs = source.outputs, .backend = source.backend};
    manifest.seal();
}

void addSources(std::map<std::string, Manifest>& results, const Graph& graph) {
    for (const Node& node : graph.nodes) {
        if (!results.contains(node.name)) continue;
        for (const Link& link : node.links) {
            if (link.provider == kNone) continue;
            const std::string& provider = graph.nodes[link.provider].name;
            if (!results.contains(provider)) continue;
            const Manifest::Output* const output = results.at(provider).find(link.port);
            results.at(node.name).madeFrom.push_back(
                {provider, link.port, output != nullptr ? output->digest : ""});
        }
    }
}

}  // namespace

std::map<std::string, Manifest> format1Results(const Workspace& workspace) {
    std::map<std::string, Manifest> results;
    if (workspace.captures().size() > 1) return results;
    const Project& project = workspace.project();
    const Graph& graph = workspace.graph();
    SettingValues settings;
    for (const DeclaredSetting& declared : allSettings(project))
        if (project.settings.contains(declared.setting.key))
            settings[declared.setting.key] = declared.setting.get();
    Key photosKey("photos");
    std::vector<std::string> photos;
    for (const Photo& photo : workspace.photos()) {
        photosKey.add(photo.name).add(photo.hash);
        photos.push_back(photo.name);
    }

    std::string key = photosKey.name(), digest;
    for (const SavedStage& stage : savedStages(workspace.captures().front().kind->name)) {
        key = keyOf(stage, project, settings, key);
        const auto node = std::ranges::find(graph.nodes, stage.name, &Node::name);
        if (node != graph.nodes.end() && node->isSkipped) continue;
        const auto saved =
            workspace.store().get<SavedManifest>(key + kManifestSuffix, ResultStore::Retain::Forget);
        if (!saved || saved->madeFrom != digest) break;
        digest = saved->digest;
        (results[stage.name] = converted(*saved, stage, photos)).key = key;
    }
    addSplitStage(results, "georeference", "cameras");
    if (results.contains("texture") || !anyHas(workspace.captures(), &CaptureKind::views))
        addSplitStage(results, "simplify", results.contains("refine") ? "refine" : "mesh");
    addSources(results, graph);
    return results;
}

}  // namespace maquette
