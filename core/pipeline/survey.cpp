// How a `Workspace` finds each stage's result in the store.
#include <algorithm>
#include <atomic>

#include "core/base/parallel.h"
#include "core/pipeline/graph/keys.h"
#include "core/project/input_contents.h"
#include "core/project/lease.h"

namespace maquette {
namespace {

constexpr auto kForget = ResultStore::Retain::Forget;

bool isWhole(const Manifest& manifest, ResultStore& store, ResultStore::Check check) {
    const std::vector<Manifest::File> files = manifest.allFiles();
    std::atomic<bool> whole = true;
    parallelFor(files.size(), [&](std::size_t file) {
        if (store.checksumOf(files[file].name, check) != files[file].checksum) whole = false;
    });
    return whole;
}

bool canRead(const Stage& stage, const Manifest::Output& output) {
    return std::ranges::none_of(stage.writes, [&](const PortName& port) {
        return port.name == output.port && port.format < output.format;
    });
}

}  // namespace

void Workspace::survey(int index, ResultStore::Check check) {
    const Node& node = graph_->nodes[index];
    StageStatus& status = stages_[index];
    const StageStatus before =
        std::exchange(status, {status.stage, status.name, status.capture, status.recipe});
    if (node.isSkipped) {
        status.state = StageState::Skipped;
        return;
    }
    const auto anyProvider = [&](const auto& holds) {
        return std::ranges::any_of(node.links, [&](const Link& link) {
            return link.provider != kNone && holds(stages_[link.provider]);
        });
    };
    const auto load = [&](const std::string& key) {
        return store_->get<Manifest>(key + kManifestSuffix, kForget);
    };

    if (!anyProvider([](const StageStatus& provider) { return !provider.manifest; })) {
        status.key = keysOf(*this, index).whole.name();
        const bool isKnown = before.manifest && before.manifest->key == status.key;
        if (isKnown ? adopt(index, before.manifest, {}) : adopt(index, load(status.key), check)) {
            status.isOutdated = anyProvider([](const StageStatus& provider) { return provider.isOutdated; });
            return;
        }
    }
    // What an earlier release made of the same recipe serves until the user runs again.
    const auto answer = store_->get<std::string>(status.recipe + kAnswerSuffix, kForget);
    const auto saved = ofFormat1_.find(node.name);
    for (const auto& earlier :
         {answer ? load(*answer) : nullptr,
          saved != ofFormat1_.end() ? std::make_shared<const Manifest>(saved->second) : nullptr}) {
        if (!earlier || !fitsTheStagesBefore(index, *earlier) || !adopt(index, earlier, check)) continue;
        status.isOutdated = true;
        for (const Link& link : node.links)
            if (link.provider != kNone && !stages_[link.provider].manifest)
                stages_[link.provider].isPassedOver = true;
        return;
    }
    explainAbsence(status);
}

void Workspace::explainAbsence(StageStatus& status) {
    const auto attempt =
        status.key.empty() ? nullptr : store_->get<Attempt>(status.key + kAttemptSuffix, kForget);
    if (attempt && !attempt->errorCode.empty()) {
        status.state = StageState::Failed;
        status.errorCode = attempt->errorCode;
        status.errorMessage = attempt->errorMessage;
    } else if (attempt && isAtWork(project_->folder, attempt->process)) {
        status.state = StageState::Running;
    } else {
        if (!storedManifests_) storedManifests_ = store_->namesEndingIn(kManifestSuffix);
        const auto isOwn = [&](const std::string& name) {
            return name.starts_with(status.stage->name + '-');
        };
        status.state =
            std::ranges::any_of(*storedManifests_, isOwn) ? StageState::Stale : StageState::Pending;
    }
}

/// Results that were made from different cameras, say, must never be shown or exported together.
bool Workspace::fitsTheStagesBefore(int index, const Manifest& manifest) const {
    for (const Manifest::Source& source : manifest.madeFrom) {
        const auto stage = std::ranges::find(stages_, source.stage, &StageStatus::name);
        if (stage == stages_.end()) continue;
        const Manifest::Output* const output = stage->manifest ? stage->manifest->find(source.port) : nullptr;
        if (!stage->manifest || (output != nullptr ? output->digest : "") != source.digest) return false;
    }
    // A stage that it does not know of may stand in between, until that one has run.
    return std::ranges::all_of(graph_->nodes[index].links, [&](const Link& link) {
        if (link.provider == kNone) return true;
        const StageStatus& provider = stages_[link.provider];
        return std::ranges::count(manifest.madeFrom, provider.name, &Manifest::Source::stage) > 0 ||
               !provider.manifest || provider.isOutdated;
    });
}

bool Workspace::adopt(int index, std::shared_ptr<const Manifest> manifest,
                      std::optional<ResultStore::Check> check) {
    StageStatus& status = stages_[index];
    if (!manifest || manifest->key.empty() || !rosterOf(manifest->photos)) return false;
    std::map<std::string, Roster> rosters;
    for (const Manifest::Output& output : manifest->outputs) {
        std::optional<Roster> roster = rosterOf(output.photos);
        if (!roster || !canRead(*status.stage, output)) return false;
        rosters[output.port] = std::move(*roster);
    }
    if (check) {
        for (const int photo : rosterOf(manifest->unreached).value_or(Roster()))
            if (isInReach(photos_[photo])) return false;
        if (!isWhole(*manifest, *store_, *check)) return false;
    }
    status.state = StageState::Done;
    status.manifest = std::move(manifest);
    status.rosters = std::move(rosters);
    return true;
}

void Workspace::finish(int index, std::shared_ptr<const Manifest> manifest) {
    StageStatus& status = stages_[index];
    status = {status.stage, status.name, status.capture, status.recipe, StageState::Done, status.key};
    require(adopt(index, std::move(manifest), {}), "a stage names only the project's photos");
    status.computedNow = true;
    if (storedManifests_) storedManifests_->push_back(status.key);
    for (int later = index + 1; later < int(stages_.size()); ++later)
        survey(later, ResultStore::Check::Contents);
}

}  // namespace maquette
