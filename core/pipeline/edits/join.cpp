#include "core/pipeline/edits/join.h"

#include "core/base/text.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/stages/align_stage.h"
#include "core/sfm/similarity_fit.h"

namespace maquette {
namespace {

Reader captureNamed(const Workspace& workspace, const std::string& name) {
    std::vector<std::string> names;
    for (const Reader& capture : workspace.results().captures()) {
        if (capture.capture().name == name) return capture;
        names.push_back(capture.capture().name);
    }
    throw Error({.code = "unknown_capture",
                 .subject = name,
                 .cause = "the project has no capture of this name",
                 .remedy = "Give two of " + joined(names, ", ") + "."});
}

}  // namespace

Similarity Join::targetFromSource() const {
    std::vector<Vec3d> from, to;
    for (const Pair& pair : pairs) {
        from.push_back(pair.inSource);
        to.push_back(pair.inTarget);
    }
    requireTriangle(from, kKind);
    requireTriangle(to, kKind);
    return fitSimilarity(from, to);
}

Edit joinEdit(const Workspace& workspace, const std::string& source, const std::string& target,
              const std::vector<Vec3d>& inSource, const std::vector<Vec3d>& inTarget) {
    require(inSource.size() == inTarget.size(), "points come in pairs");
    checkEdit(source != target, Join::kKind, "it names one capture twice",
              "Name the capture to move, then one that it overlaps.");
    Join join{source, target};
    for (std::size_t i = 0; i < inSource.size(); ++i) join.pairs.push_back({inSource[i], inTarget[i]});
    static_cast<void>(join.targetFromSource());
    Solve both{.isMeasured = true};  // For the one that is.
    for (const std::string& name : {source, target}) {
        const Solve own = sampled(solveOfCapture(captureNamed(workspace, name)));
        checkEdit(!own.anchors.empty(), name, "its poses are not solved, so its positions mean nothing yet",
                  "Run the project first.");
        both.anchors.insert(both.anchors.end(), own.anchors.begin(), own.anchors.end());
    }
    join.anchoring.solve = shared(std::move(both));
    return savedForm(join);
}

EditActions joinActions() {
    const auto join = [](Project& project, const Workspace& workspace, const EditWords& words) {
        auto points = words.pointPairs(2);
        // Far-off scans are given in their own coordinates, as they are exported.
        for (const int side : {0, 1})
            if (const auto alignment = captureNamed(workspace, words[side]).read(kAlignment))
                for (Vec3d& point : points[side]) point -= alignment->origin;
        project.apply(joinEdit(workspace, words[0], words[1], points[0], points[1]));
    };
    return {{"join", "CAPTURE CAPTURE X,Y,Z X,Y,Z...", 3, EditAction::kAnyNumber, join}};
}

}  // namespace maquette
