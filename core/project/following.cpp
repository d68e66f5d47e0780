#include "core/project/following.h"

#include <algorithm>

namespace maquette {
namespace {

/// Calls `change` for each of the edits' solves once.
void changeSolves(Project& project, const std::function<void(Solve&)>& change) {
    std::map<std::shared_ptr<const Solve>, std::shared_ptr<const Solve>> changed;
    for (Edit& edit : project.edits) {
        std::shared_ptr<const Solve>& solve = edit.anchoring.solve;
        if (!solve) continue;
        if (!changed.contains(solve)) {
            Solve copy = *solve;
            change(copy);
            changed[solve] = shared(std::move(copy));
        }
        solve = changed.at(solve);
    }
}

/// Calls `visit` with every name in the edits, and the contents that it stood for.
void visitNames(Project& project, const std::function<void(std::string&, std::string&)>& visit) {
    for (Edit& edit : project.edits) {
        edit.contents.resize(edit.photos.size());
        for (std::size_t i = 0; i < edit.photos.size(); ++i) visit(edit.photos[i], edit.contents[i]);
    }
    changeSolves(project, [&](Solve& solve) {
        for (Anchor& anchor : solve.anchors) visit(anchor.photo, anchor.contents);
    });
}

struct Place {
    std::filesystem::path path;
    std::string contents;
};
using Places = std::map<std::string, Place>;

Places placesOf(const Project& project) {
    Places places;
    for (const Input& input : project.inputs) places[input.name] = {input.path, input.contents};
    return places;
}

/// Finds contents again among the inputs that have gained them since `before`. An input that has always been
/// a copy does not inherit the edits of its original.
class Follower {
public:
    Follower(const Project& project, Places before) : before_(std::move(before)) {
        for (const Input& input : project.inputs) {
            byName_[input.name] = &input;
            const auto old = before_.find(input.name);
            if (old == before_.end() || old->second.contents != input.contents)
                arrivals_.emplace(input.contents, &input);
        }
    }

    void operator()(std::string& name, std::string& contents) const {
        const auto old = before_.find(name);
        const Input* const own = byName_.contains(name) ? byName_.at(name) : nullptr;
        // Format 1 saved no contents.
        if (contents.empty() && old != before_.end()) contents = old->second.contents;
        if (contents.empty() && own != nullptr) contents = own->contents;
        const auto [first, last] = arrivals_.equal_range(contents);
        if (contents.empty() || first == last ||
            (own != nullptr && own->contents == contents && !isMissing(*own)))
            return;
        const auto same = std::find_if(first, last, [&](const auto& one) {
            return old != before_.end() && one.second->path == old->second.path;
        });
        name = (same != last ? same : first)->second->name;
    }

private:
    Places before_;
    std::map<std::string, const Input*> byName_;
    std::multimap<std::string, const Input*> arrivals_;
};

void markLapses(Project& project) {
    const Places places = placesOf(project);
    std::map<std::string, bool> orphans;
    for (Edit& edit : project.edits) {
        edit.lapsed.clear();
        for (std::size_t i = 0; i < edit.photos.size() && edit.kind != "add"; ++i)
            if (const auto now = places.find(edit.photos[i]);
                now != places.end() && now->second.contents != edit.contents[i])
                edit.lapsed.insert(edit.photos[i]);
        if (const auto& solve = edit.anchoring.solve) {
            if (!orphans.contains(solve->digest)) orphans[solve->digest] = isOrphaned(*solve, project);
            edit.anchoring.isOrphaned = orphans.at(solve->digest);
        }
    }
}

}  // namespace

void changeInputs(Project& project, const std::function<void()>& change) {
    Places before = placesOf(project);
    change();
    if (project.edits.empty()) return;
    visitNames(project, Follower(project, std::move(before)));
    markLapses(project);
}

void followContents(Solve& solve, const Project& project) {
    const Follower follow(project, {});
    for (Anchor& anchor : solve.anchors) follow(anchor.photo, anchor.contents);
}

bool isOrphaned(const Solve& solve, const Project& project) {
    std::set<std::string_view> contents;
    for (const Anchor& anchor : solve.anchors) contents.insert(anchor.contents);
    return !contents.contains("") && std::ranges::none_of(project.inputs, [&](const Input& input) {
        return contents.contains(input.contents);
    });
}

bool isMissing(const Input& input) {
    std::error_code ignored;
    return !std::filesystem::exists(input.path, ignored);
}

}  // namespace maquette
