#include "core/pipeline/graph/graph.h"

#include <algorithm>
#include <span>

#include "core/base/error.h"
#include "core/base/text.h"

namespace maquette {
namespace {

/// It describes one camera, so it is meant for the first capture that has any, and those of the same kind.
constexpr const char* kIntrinsicsKey = "camera.intrinsics";

SettingValues settingsFor(const Node& node, const std::vector<Capture>& captures, SettingValues values) {
    const auto first =
        std::ranges::find(captures, true, [](const Capture& one) { return one.kind->hasCameras; });
    if (node.capture != kNone && first != captures.end() && captures[node.capture].kind != first->kind)
        values.erase(kIntrinsicsKey);
    return values;
}

void addLinks(std::vector<Link>& links, const Reads& reads, int capture) {
    const auto linkTo = [&](const PortName& port) -> Link& {
        for (Link& link : links)
            if (link.capture == capture && link.port == port.name) return link;
        return links.emplace_back(Link{capture, port.name});
    };
    for (const PortName& port : reads.results) linkTo(port).isNeeded = true;
    for (const PortName& port : reads.ifThere) linkTo(port);
    for (const PortName& port : reads.filesOf) {
        Link& link = linkTo(port);
        link.isNeeded = link.opensFiles = true;
    }
}

bool isNamed(const Node& node, const std::string& name) {
    return node.name == name || node.stage.name == name;
}

}  // namespace

void Graph::connect(const Project& project) {
    const auto findProviders = [&] {
        for (int index = 0; index < int(nodes.size()); ++index) {
            for (Link& link : nodes[index].links) {
                const std::vector<int> makers = makersOf(link.port, link.capture, index);
                const auto maker =
                    std::ranges::find(makers, false, [&](int one) { return nodes[one].isSkipped; });
                link.provider = maker == makers.end() ? kNone : *maker;
            }
        }
    };
    for (Node& node : nodes) {
        const Stage& stage = node.stage;
        const auto twins =
            std::ranges::count_if(nodes, [&](const Node& one) { return one.stage.name == stage.name; });
        node.name = twins > 1 ? stage.name + ':' + captures[node.capture].name : stage.name;
        node.isSkipped = stage.presence == Presence::Off;
        node.settings = settingsFor(node, captures, project.settings);
        addLinks(node.links, stage.reads, node.capture);
        for (int capture = 0; stage.readsOfEachCapture && capture < int(captures.size()); ++capture)
            addLinks(node.links, stage.readsOfEachCapture(*captures[capture].kind), capture);
    }
    findProviders();
    std::vector<bool> isNeeded(nodes.size());
    const int last = plainCount() - 1;
    for (int index = last; index >= 0; --index) {
        Node& node = nodes[index];
        node.isSkipped = node.isSkipped || (!isNeeded[index] && index != last);
        for (const Link& link : node.links)
            if (!node.isSkipped && link.isNeeded && link.provider != kNone) isNeeded[link.provider] = true;
    }
    // A stage on request does not bring back what the user's own result has replaced.
    for (Node& node : std::span(nodes).subspan(last + 1))
        for (const Link& link : node.links)
            if (link.isNeeded && link.provider != kNone && nodes[link.provider].isSkipped)
                node.isSkipped = true;
    findProviders();
}

int Graph::plainCount() const {
    return int(std::ranges::count(nodes, false, [](const Node& node) { return node.stage.isOnRequest; }));
}

std::vector<int> Graph::makersOf(const std::string& port, int capture, int end) const {
    if (const std::size_t mark = port.find('<'); mark != std::string::npos)
        return makersOf(port.substr(0, mark), capture, minOf(end, indexOf(port.substr(mark + 1))));
    std::vector<int> makers;
    for (int index = end - 1; index >= 0; --index)
        if (nodes[index].capture == capture || captures.size() == 1)
            for (const PortName& written : nodes[index].stage.writes)
                if (written.name == port) makers.push_back(index);
    return makers;
}

int Graph::indexOf(const std::string& name) const {
    std::vector<std::string> names;
    for (const Node& node : nodes) {
        if (isNamed(node, name)) return int(names.size());
        names.push_back(node.name);
    }
    throw Error({.code = "unknown_stage",
                 .subject = name,
                 .cause = "there is no such stage",
                 .remedy = "Give one of " + joined(names, ", ") + "."});
}

std::vector<int> Graph::leadingTo(const std::vector<std::string>& targets) const {
    std::vector<bool> isWanted(nodes.size());
    if (targets.empty()) std::fill_n(isWanted.begin(), plainCount(), true);
    // A recording's cameras come from tracking.
    const auto has = [&](const char* name) {
        return std::ranges::any_of(nodes, [&](const Node& node) { return isNamed(node, name); });
    };
    for (std::string target : targets) {
        if (target == "cameras" && !has("cameras") && has("track")) target = "track";
        for (int index = 0; index < int(nodes.size()); ++index)
            if (isNamed(nodes[index], target) || nodes[index].stage.splitFrom == target)
                isWanted[index] = true;
        isWanted[indexOf(target)] = true;
    }
    for (int index = int(nodes.size()) - 1; index >= 0; --index) {
        const Node& node = nodes[index];
        for (int earlier = 0; isWanted[index] && earlier < index; ++earlier) {
            const bool isOnTheWay =
                !node.stage.isOnRequest && (node.capture == kNone || node.capture == nodes[earlier].capture);
            if (std::ranges::count(node.links, earlier, &Link::provider) > 0 ||
                (isOnTheWay && (node.isSkipped || nodes[earlier].isSkipped)))
                isWanted[earlier] = true;
        }
    }
    std::vector<int> order;
    for (int index = 0; index < int(nodes.size()); ++index)
        if (isWanted[index]) order.push_back(index);
    return order;
}

int Graph::originOf(int index) const {
    for (int other = 0; other < int(nodes.size()); ++other)
        if (nodes[other].stage.name == nodes[index].stage.splitFrom &&
            nodes[other].capture == nodes[index].capture)
            return other;
    return kNone;
}

Graph graphOf(const Project& project) {
    Graph graph = stagesOf(project);
    graph.connect(project);
    return graph;
}

}  // namespace maquette
