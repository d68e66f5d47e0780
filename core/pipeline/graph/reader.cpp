#include "core/pipeline/graph/reader.h"

#include <algorithm>

#include "core/pipeline/workspace.h"
#include "core/project/soundness.h"

namespace maquette {

ResultStore& Reader::store() const {
    return workspace_->store();
}

Link Reader::linkTo(const PortName& port) const {
    const Graph& graph = workspace_->graph();
    if (consumer_ != kNone) {
        const std::vector<Link>& links = graph.nodes[consumer_].links;
        const auto link = std::ranges::find_if(
            links, [&](const Link& one) { return one.capture == capture_ && one.port == port.name; });
        require(link != links.end(), "a stage reads only the results that it has declared");
        return *link;
    }
    Link link{.capture = capture_, .port = port.name, .opensFiles = true};
    for (const int maker : graph.makersOf(port.name, capture_, end_))
        if (link.provider == kNone && !graph.nodes[maker].isSkipped &&
            !workspace_->everyStage()[maker].isPassedOver)
            link.provider = maker;
    return link;
}

Reader::Stored Reader::fileOf(const PortName& port, std::optional<int> photo, int view) const {
    const Link link = linkTo(port);
    const Manifest* const manifest =
        link.provider == kNone ? nullptr : workspace_->everyStage()[link.provider].manifest.get();
    const Manifest::Output* const output = manifest != nullptr ? manifest->find(link.port) : nullptr;
    if (output == nullptr) return {};
    std::size_t place = 0;
    if (photo) {
        const Roster& roster = workspace_->rosterOf(link);
        place = std::ranges::lower_bound(roster, *photo) - roster.begin() + view;
        if (place >= roster.size() || roster[place] != *photo) return {};
    }
    requireSound(place < output->files.size());
    return {output->files[place].name, output->format};
}

const Roster& Reader::rosterOf(const PortName& port) const {
    return workspace_->rosterOf(linkTo(port));
}

std::vector<std::string> Reader::namesOf(const Roster& roster) const {
    std::vector<std::string> names;
    for (const int photo : roster) names.push_back(workspace_->photos()[photo].name);
    return names;
}

std::vector<std::string> Reader::contentsOf(const Roster& roster) const {
    std::vector<std::string> contents;
    for (const int photo : roster) contents.push_back(workspace_->photos()[photo].input->contents);
    return contents;
}

std::vector<Photo> Reader::filesOf(const PortName& port) const {
    const Link link = linkTo(port);
    require(link.opensFiles, "a stage opens only the files that it has declared");
    std::vector<Photo> photos;
    for (const int photo : workspace_->rosterOf(link)) photos.push_back(workspace_->photos()[photo]);
    return photos;
}

std::vector<Reader> Reader::captures() const {
    std::vector<Reader> readers;
    for (int capture = 0; capture < int(workspace_->captures().size()); ++capture)
        readers.emplace_back(*workspace_, capture, consumer_, end_);
    return readers;
}

const Capture& Reader::capture() const {
    require(capture_ != kNone, "the reader is a capture's");
    return workspace_->captures()[capture_];
}

void Reader::refuseDamaged(const std::string& name) const {
    throw Error({.code = "damaged_result",
                 .subject = (workspace_->project().folder / "results" / name).string(),
                 .cause = "this result is damaged or gone",
                 .remedy = "Run the project to compute it again.",
                 .fault = Fault::Job});
}

}  // namespace maquette
