#include <fmt/core.h>

#include <algorithm>

#include "app/cli/command.h"
#include "app/cli/status.h"
#include "core/base/text.h"
#include "core/pipeline/edits.h"
#include "core/pipeline/stages/scans.h"
#include "core/project/project_file.h"

namespace maquette::cli {
namespace {

using Words = std::vector<std::string>;

struct Action {
    const char* name;
    const char* usage;
    std::size_t fewestWords, mostWords;
    void (*perform)(Project&, const Words&);
};

constexpr std::size_t kAny = 1'000'000;

/// Exactly `count` numbers, or with a count of 0 any even number of them.
std::vector<double> numbersIn(const std::string& word, std::size_t count) {
    const auto numbers = parseNumbers(word);
    if (!numbers || (count == 0 ? numbers->size() % 2 != 0 : numbers->size() != count))
        refuseUsage(word,
                    count == 0 ? "these are not pairs of numbers" : "this is not " + counted(count, "number"),
                    "Put commas between them, and write decimals with a point.");
    return *numbers;
}

Vec3d pointIn(const std::string& word) {
    const std::vector<double> n = numbersIn(word, 3);
    return {n[0], n[1], n[2]};
}

void crop(Project& project, const Words& words) {
    const std::vector<double> n = numbersIn(words[0], 6);
    const OpenProject open(project);
    const Vec3d origin = scanOriginOf(open.workspace());
    project.apply(cropEdit(open.workspace(), Vec3d{n[0], n[1], n[2]} - origin,
                           Vec3d{n[3], n[4], n[5]} - origin,
                           words.size() > 1 ? numbersIn(words[1], 1)[0] : 0));
}

void ground(Project& project, const Words& words) {
    const OpenProject open(project);
    const Vec3d origin = scanOriginOf(open.workspace());
    project.apply(groundEdit(open.workspace(), pointIn(words[0]) - origin, pointIn(words[1]) - origin,
                             pointIn(words[2]) - origin));
}

void erase(Project& project, const Words& words) {
    if (words[0] != "points" && words[0] != "faces")
        refuseUsage(words[0], "this cannot be erased", "Give points or faces.");
    const std::vector<double> matrix = numbersIn(words[1], 12), outline = numbersIn(words[2], 0);
    Lasso lasso;
    for (int i = 0; i < 12; ++i) (i % 4 == 3 ? lasso.offset[i / 4] : lasso.linear(i / 4, i % 4)) = matrix[i];
    for (std::size_t i = 0; i < outline.size(); i += 2) lasso.outline.push_back({outline[i], outline[i + 1]});
    const OpenProject open(project);
    lasso.offset += lasso.linear * scanOriginOf(open.workspace());
    project.apply(
        eraseEdit(open.workspace(), words[0] == "points" ? EraseTarget::Points : EraseTarget::Faces, lasso));
}

void tie(Project& project, const Words& words) {
    if (words.size() % 2 != 0) refuseUsage("tie", "a photo has no pixel", "Give NAME X,Y for each photo.");
    std::vector<std::pair<std::string, Vec2d>> sightings;
    for (std::size_t i = 0; i < words.size(); i += 2) {
        const std::vector<double> pixel = numbersIn(words[i + 1], 2);
        sightings.push_back({words[i], {pixel[0], pixel[1]}});
    }
    project.apply(tieEdit(project, sightings));
}

void start(Project& project, const Words& words) {
    Rigid3d pose;
    if (words.size() == 3) {
        const std::vector<double> matrix = numbersIn(words[2], 16);
        for (int i = 0; i < 12; ++i)
            (i % 4 == 3 ? pose.translation[i / 4] : pose.rotation(i / 4, i % 4)) = matrix[i];
    } else {
        if (words.size() < 8 || words.size() % 2 != 0)
            refuseUsage("start", "these are not three or more pairs of points",
                        "Give X,Y,Z in the source, then X,Y,Z in the target, for each.");
        std::vector<Vec3d> points[2];
        for (std::size_t i = 2; i < words.size(); ++i) points[i % 2].push_back(pointIn(words[i]));
        pose = poseFromPairs(points[0], points[1]);
    }
    project.apply(startEdit(project, words[0], words[1], pose));
}

void branch(Project& project, const Words& words) {
    const Arguments parts{{{"STEP", {words[2]}}, {"PAIR", {words.begin() + 3, words.end()}}}};
    Branch made{.name = words[1], .stage = words[0]};
    if (const Branch* followed = project.branchOf(made.stage)) made.changes = followed->changes;
    const int step = parts.integer("STEP", 0, 0, 1 << 30);
    std::erase_if(made.changes, [step](const BranchChange& change) { return change.step > step; });
    for (const auto& [key, value] : parts.pairs("PAIR")) made.changes.push_back({step, key, value});
    startBranch(project, made);
}

const std::vector<Action>& actions() {
    static const std::vector<Action> all{
        {"disable", "NAME...", 1, kAny,
         [](Project& p, const Words& w) { p.apply(photosEdit(p, "disable", w)); }},
        {"enable", "NAME...", 1, kAny,
         [](Project& p, const Words& w) { p.apply(photosEdit(p, "enable", w)); }},
        {"remove", "NAME...", 1, kAny,
         [](Project& p, const Words& w) { p.apply(photosEdit(p, "remove", w)); }},
        {"mask", "NAME IMAGE", 2, 2,
         [](Project& p, const Words& w) { p.apply(maskEdit(p, w[0], std::filesystem::path(w[1]))); }},
        {"unmask", "NAME", 1, 1,
         [](Project& p, const Words& w) { p.apply(maskEdit(p, w[0], Image<std::uint8_t>())); }},
        {"crop", "X0,Y0,Z0,X1,Y1,Z1 [DEGREES]", 1, 2, crop},
        {"uncrop", "", 0, 0, [](Project& p, const Words&) { p.apply(uncropEdit()); }},
        {"erase", "points|faces P11,...,P34 X,Y,X,Y,X,Y...", 3, 3, erase},
        {"ground", "X,Y,Z X,Y,Z X,Y,Z", 3, 3, ground},
        {"scale", "X,Y,Z X,Y,Z METRES", 3, 3,
         [](Project& p, const Words& w) {
             p.apply(
                 scaleEdit(OpenProject(p).workspace(), pointIn(w[0]), pointIn(w[1]), numbersIn(w[2], 1)[0]));
         }},
        {"tie", "NAME X,Y NAME X,Y...", 4, kAny, tie},
        {"start", "SOURCE TARGET M11,...,M44 | SOURCE TARGET X,Y,Z X,Y,Z...", 3, kAny, start},
        {"branch", "STAGE NAME STEP KEY=VALUE...", 4, kAny, branch},
        {"follow", "STAGE [NAME]", 1, 2,
         [](Project& p, const Words& w) { p.apply(followEdit(p, w[0], w.size() > 1 ? w[1] : "")); }},
        {"undo", "", 0, 0, [](Project& p, const Words&) { p.undo(); }},
        {"redo", "", 0, 0, [](Project& p, const Words&) { p.redo(); }},
    };
    return all;
}

std::string usageOf(const Action& action) {
    return std::string(trimmed(fmt::format("{} {}", action.name, action.usage)));
}

void editProject(const Arguments& arguments, Console& console) {
    const std::string name = arguments.one("ACTION");
    const Words words = arguments.all("WORD");
    const auto action = std::find_if(actions().begin(), actions().end(),
                                     [&](const Action& known) { return name == known.name; });
    if (action == actions().end())
        refuseUsage(name, "there is no such edit", "See \"maquette edit --help\".");
    if (words.size() < action->fewestWords || words.size() > action->mostWords)
        refuseUsage(name, "it has the wrong number of arguments",
                    "Write: maquette edit PROJECT " + usageOf(*action));
    const Project project =
        updateProject(arguments.one("PROJECT"), [&](Project& changed) { action->perform(changed, words); });
    const bool undone = name == "undo";
    reportChange(console, project,
                 (undone ? "Undone: " : "Done: ") +
                     describe(project.edits[project.editsApplied - (undone ? 0 : 1)]) + '.');
}

}  // namespace

Command editCommand() {
    Words usages;
    for (const Action& action : actions()) usages.push_back(usageOf(action));
    return {"edit",
            "Makes, undoes or redoes one edit",
            {projectParameter(),
             {.name = "ACTION", .help = joined(usages, "\n"), .required = true},
             {.name = "WORD",
              .help = "The action's arguments; positions are those of the exports, with z up",
              .count = Parameter::Count::Many}},
            editProject};
}

}  // namespace maquette::cli
