#include "core/pipeline/graph/keys.h"

#include <algorithm>
#include <set>

#include "core/pipeline/kept_cameras.h"
#include "core/project/file_hash.h"
#include "core/project/supplied.h"

namespace maquette {
namespace {

using Facts = std::set<std::string>;

const Branch* branchOf(const Project& project, const Node& node) {
    const Branch* const own = project.branchOf(node.name);
    return own != nullptr ? own : project.branchOf(node.stage.name);
}

/// Those of the branch's changes that the stage has a setting for.
std::vector<BranchChange> changesFor(const Stage& stage, const Branch* branch, int firstStep = 0) {
    std::vector<BranchChange> changes;
    if (branch == nullptr) return changes;
    const std::vector<DeclaredSetting> own = stage.declaredSettings();
    for (const auto& [step, key, value] : branch->changes)
        if (std::ranges::count(own, key, [](const DeclaredSetting& one) { return one.setting.key; }) > 0)
            changes.push_back({maxOf(step - firstStep, 0), key, value});
    return changes;
}

Key& addChange(Key& key, const BranchChange& change) {
    return key.add(change.step).add(change.key).add(essenceOf(change.key, change.value));
}

Facts settingsAskedOf(const Node& node) {
    Facts facts;
    for (const auto& [setting, defaultValue] : node.stage.declaredSettings())
        if (const auto given = node.settings.find(setting.key); given != node.settings.end())
            facts.insert(Key("setting").add(given->first).add(essenceOf(given->first, given->second)).name());
    return facts;
}

Facts askedOf(const Workspace& workspace, int index) {
    const Project& project = workspace.project();
    const Graph& graph = workspace.graph();
    const Node& node = graph.nodes[index];
    Facts facts = settingsAskedOf(node);
    for (const EditSource source : node.stage.edits) {
        Key edits("edits");
        for (const Edit* edit : source(project)) addEdit(edits, *edit);
        if (!source(project).empty()) facts.insert(edits.name());
    }
    for (const int owner : {index, graph.originOf(index)})
        if (owner != kNone)
            for (const BranchChange& change : changesFor(node.stage, branchOf(project, graph.nodes[owner]))) {
                Key key("branch");
                facts.insert(addChange(key, change).name());
            }
    if (node.stage.readsSupplied) facts.insert(suppliedInput(project, node.stage.name)->hash);
    return facts;
}

const Manifest::Output* outputOf(const Workspace& workspace, const Link& link) {
    return link.provider == kNone ? nullptr : workspace.everyStage()[link.provider].manifest->find(link.port);
}

/// Empty unless the stage reads kept cameras, and the recipe has some.
std::string keptFactOf(const Workspace& workspace, const Node& node) {
    return std::ranges::count(node.links, kKeptCameras.name, &Link::port) > 0 ? keptCamerasFact(workspace)
                                                                              : "";
}

int stepCountOf(const Workspace& workspace, int stage) {
    const std::shared_ptr<const Manifest>& manifest = workspace.everyStage()[stage].manifest;
    return manifest ? manifest->stepCount : 0;
}

}  // namespace

void addEdit(Key& key, const Edit& edit) {
    key.add(edit.kind);
    for (const std::string& photo : edit.photos) key.add(photo);
    for (const double number : edit.numbers) key.add(number);
    for (const auto& [name, value] : edit.values) key.add(name).add(value);
    const auto& [solve, frame, isOrphaned] = edit.anchoring;
    if (!solve) return;
    key.add(solve->digest).add(isOrphaned ? "orphaned" : "").add(frame.scale);
    for (int row = 0; row < 3; ++row) {
        const Vec3d turn = frame.rotation.rows[row];
        key.add(turn.x).add(turn.y).add(turn.z).add(frame.translation[row]);
    }
}

std::string essenceOf(const std::string& key, const std::string& value) try {
    return namesFile(key) && !value.empty() ? hashOfFile(value) : value;
} catch (const Error&) {
    return value;  // The stage that needs the file reports it, with the cause.
}

std::vector<std::string> recipesOf(const Workspace& workspace) {
    const Graph& graph = workspace.graph();
    std::vector<Key> contents(graph.captures.size(), Key("capture"));
    for (const Photo& photo : workspace.photos()) contents[photo.capture].add(photo.name).add(photo.hash);
    std::vector<Facts> facts;
    std::vector<std::string> recipes;
    for (int index = 0; index < int(graph.nodes.size()); ++index) {
        const Node& node = graph.nodes[index];
        Facts own = askedOf(workspace, index);
        if (node.capture != kNone) own.insert(contents[node.capture].name());
        if (const std::string kept = keptFactOf(workspace, node); !kept.empty()) own.insert(kept);
        for (const Link& link : node.links) {
            if (link.provider != kNone) own.insert(facts[link.provider].begin(), facts[link.provider].end());
            // A stage that is passed over still has the setting that switched it off.
            for (const int maker : graph.makersOf(link.port, link.capture, index))
                if (graph.nodes[maker].stage.presence == Presence::Off)
                    own.merge(settingsAskedOf(graph.nodes[maker]));
        }
        Key recipe(node.stage.name);
        for (const std::string& fact : own) recipe.add(fact);
        recipes.push_back(recipe.name());
        facts.push_back(std::move(own));
    }
    return recipes;
}

std::string termsOf(const Workspace& workspace, const std::vector<int>& stages) {
    Facts facts;
    for (const int stage : stages) facts.merge(askedOf(workspace, stage));
    return hashOf({facts.begin(), facts.end()});
}

int firstStepOf(const Workspace& workspace, int stage) {
    int first = 0;
    for (int earlier = 0; earlier < stage; ++earlier)
        if (workspace.graph().originOf(earlier) == stage) first += stepCountOf(workspace, earlier);
    return first;
}

std::optional<std::vector<BranchChange>> branchChangesOf(const Workspace& workspace, int stage) {
    const Graph& graph = workspace.graph();
    const Node& node = graph.nodes[stage];
    std::vector<BranchChange> changes;
    if (const int origin = graph.originOf(stage); origin != kNone)
        changes = changesFor(node.stage, branchOf(workspace.project(), graph.nodes[origin]),
                             origin < stage ? stepCountOf(workspace, origin) : 0);
    const Branch* const own = branchOf(workspace.project(), node);
    if (own == nullptr && changes.empty()) return {};
    for (const BranchChange& change : changesFor(node.stage, own, firstStepOf(workspace, stage)))
        changes.push_back(change);
    return changes;
}

StageKeys keysOf(const Workspace& workspace, int stage) {
    const Project& project = workspace.project();
    const Node& node = workspace.graph().nodes[stage];
    Key own(node.stage.name);
    own.add("version").add(node.stage.version);
    // Defaults are left out, so that a release that adds a setting keeps the results of earlier ones.
    for (const auto& [setting, defaultValue] : node.stage.declaredSettings()) {
        assign({setting}, node.settings);
        if (setting.get() != defaultValue) own.add(setting.key).add(essenceOf(setting.key, setting.get()));
    }
    if (const auto changes = branchChangesOf(workspace, stage)) {
        own.add("branch");
        for (const BranchChange& change : *changes) addChange(own, change);
    }

    Key key = own;
    if (node.stage.readsSupplied) key.add(suppliedInput(project, node.stage.name)->hash);
    if (const std::string kept = keptFactOf(workspace, node); !kept.empty()) key.add(kept);
    for (const Link& link : node.links) {
        if (node.capture == kNone && link.capture != kNone && workspace.captures().size() > 1)
            key.add(workspace.captures()[link.capture].name);
        if (const Manifest::Output* output = outputOf(workspace, link)) key.add(output->digest);
        if (link.port != kInputs.name && !link.opensFiles) continue;
        for (const int photo : workspace.rosterOf(link))
            key.add(workspace.photos()[photo].name)
                .add(link.opensFiles ? workspace.photos()[photo].hash : "");
    }
    StageKeys keys{own, key, key};
    for (const EditSource source : node.stage.edits)
        for (const Edit* edit : source(project)) addEdit(keys.whole, *edit);
    return keys;
}

std::vector<Manifest::Source> sourcesOf(const Workspace& workspace, int stage) {
    std::vector<Manifest::Source> sources;
    for (const Link& link : workspace.graph().nodes[stage].links) {
        if (link.provider == kNone) continue;
        const Manifest::Output* const output = outputOf(workspace, link);
        sources.push_back(
            {workspace.everyStage()[link.provider].name, link.port, output != nullptr ? output->digest : ""});
    }
    return sources;
}

}  // namespace maquette
