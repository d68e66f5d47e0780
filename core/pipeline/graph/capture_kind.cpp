#include "core/pipeline/graph/capture_kind.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/project/supplied.h"

namespace maquette {

std::vector<const CaptureKind*> captureKinds() {
    return {&photosKind(), &recordingKind(), &scansKind()};
}

const CaptureKind& captureKindNamed(const std::string& name) {
    for (const CaptureKind* kind : captureKinds())
        if (kind->name == name) return *kind;
    throw Error({.code = "newer_project",
                 .subject = name,
                 .cause = "this release does not know this kind of capture",
                 .remedy = "Open the project with a later release."});
}

std::vector<Capture> capturesOf(const Project& project) {
    std::vector<Capture> captures;
    const auto add = [&](const Input& input) {
        captures.push_back({input.capture, &captureKindNamed(input.kind)});
    };
    // A mesh of the user's own belongs to the photos, and leaves no use for another capture.
    const Input* const mesh = suppliedInput(project, "mesh");
    if (mesh != nullptr) add(*mesh);
    const InputEdits edits(project);
    for (const Input& input : project.inputs)
        if (mesh == nullptr && std::ranges::count(captures, input.capture, &Capture::name) == 0 &&
            edits.stateOf(input.name) == InputState::Enabled)
            add(input);
    if (captures.empty()) add(project.inputs.empty() ? Input{} : project.inputs.front());
    return captures;
}

std::string kindOf(const std::vector<Capture>& captures) {
    const CaptureKind* const first = captures.front().kind;
    return std::ranges::count(captures, first, &Capture::kind) == std::ssize(captures) ? first->name
                                                                                       : "mixed";
}

}  // namespace maquette
