#include "core/pipeline/stages/register_stage.h"

#include <fmt/core.h>

#include "core/base/statistics.h"
#include "core/pipeline/edits/frame_finder.h"
#include "core/pipeline/edits/join.h"
#include "core/pipeline/frames.h"
#include "core/pipeline/graph/context.h"
#include "core/pipeline/stages/align_stage.h"
#include "core/pipeline/stages/georeference_stage.h"
#include "core/pipeline/stages/object_stage.h"

namespace maquette {

static void transfer(Archive& archive, CapturePose& pose) {
    archive(pose.fate, pose.worldFromCapture, pose.middle, pose.bestOverlap, pose.bestAgreement,
            pose.bestCanSlide);
}

void transfer(Archive& archive, Placement& placement) {
    archive(placement.captures, placement.overlaps, placement.reference);
}

namespace {

/// A scale from GPS is seldom off by more than this share. A measured capture that differs by more has
/// another unit than the metre.
constexpr double kLargestGpsScaleError = 0.1;

/// Sound fits of real captures agree on more than four fifths. One that passes with less than this is bent.
constexpr float kSoundAgreement = 0.75f;

std::vector<CaptureStart> startsOf(const StageContext& context, const std::vector<Reader>& captures) {
    const auto indexOf = [&](const std::string& name) {
        return int(std::ranges::find(captures, name, [](const Reader& one) { return one.capture().name; }) -
                   captures.begin());
    };
    std::vector<CaptureStart> starts;
    for (const Join& join : context.edits<Join>()) {
        const int source = indexOf(join.source), target = indexOf(join.target);
        if (maxOf(source, target) == std::ssize(captures)) continue;
        const auto captureFromEdit = [&](int capture) {
            return inverse(
                FrameFinder(solveOfCapture(captures[capture])).editFromWorld(Join::kKind, join.anchoring));
        };
        starts.push_back(
            {source, target,
             captureFromEdit(target) * join.targetFromSource() * inverse(captureFromEdit(source))});
    }
    return starts;
}

bool liesOnTheMap(const Reader& capture) {
    const auto alignment = capture.read(kAlignment);
    return capture.read(kGeoreference) || (alignment && norm(alignment->origin) > 0);
}

/// The world takes its axes and origin from a capture that lies on the map, or else from one that knows which
/// way is up. It takes its unit from a measured one, in metres if there is any.
Placement placementOf(const Registration& registration, const std::vector<Reader>& captures) {
    const auto firstPlaced = [&](const auto& holds) -> std::optional<int> {
        for (int index = 0; index < std::ssize(captures); ++index)
            if (registration.captures[index].fate == CaptureFate::Placed && holds(captures[index]))
                return index;
        return {};
    };
    const auto firstWith = [&](bool CaptureKind::*flag) {
        return firstPlaced([flag](const Reader& one) { return one.kind().*flag; });
    };
    const int first = *firstPlaced([](const Reader&) { return true; });
    const std::optional<int> onMap = firstPlaced(liesOnTheMap);
    const int reference = onMap.value_or(firstWith(&CaptureKind::hasCameras).value_or(first));
    const int unit =
        firstWith(&CaptureKind::isInMetres).value_or(firstWith(&CaptureKind::isMeasured).value_or(reference));

    const Similarity oldFromReference = registration.captures[reference].worldFromCapture;
    double scale = oldFromReference.scale / registration.captures[unit].worldFromCapture.scale;
    if (onMap) {
        const auto map = captures[reference].read(kGeoreference);
        const bool isFromGps = map && std::ranges::none_of(map->control, &ControlError::used);
        if (!isFromGps || std::abs(scale - 1) > kLargestGpsScaleError) scale = 1;
    }
    const Similarity worldFromOld = Similarity{.scale = scale} * inverse(oldFromReference);
    Placement placement{registration, reference};
    for (CapturePose& pose : placement.captures)
        if (pose.fate == CaptureFate::Placed) pose.worldFromCapture = worldFromOld * pose.worldFromCapture;
    placement.captures[reference].worldFromCapture = {.scale = scale};
    for (ScanOverlap& overlap : placement.overlaps) overlap.residual *= float(worldFromOld.scale);
    return placement;
}

void report(StageContext& context, const Placement& placement, const std::vector<Reader>& captures) {
    for (std::size_t index = 0; index < captures.size(); ++index) {
        const Reader& capture = captures[index];
        const CapturePose& pose = placement.captures[index];
        const std::string reason = reasonFor(pose), name = '"' + capture.capture().name + '"';
        if (reason.empty() && int(index) != placement.reference && pose.bestAgreement < kSoundAgreement)
            context.warn(
                {"loose_fit", fmt::format("The capture {} fits loosely: only {:.0f} % of its overlap agrees. "
                                          "One of the captures may be bent, and its scale some percent off. "
                                          "Look at them in the ICP view, and disable the worse one.",
                                          name, 100 * pose.bestAgreement)});
        if (reason.empty()) continue;
        context.warn({"capture_left_out", fmt::format("The capture {} is left out. {}", name, reason)});
        for (const std::string& input : capture.namesOf(capture.rosterOf(kPoses)))
            context.leaveOut(input, fmt::format("Its capture {} is left out. {}", name, reason));
    }
    context.note("captures",
                 double(std::ranges::count(placement.captures, CaptureFate::Placed, &CapturePose::fate)));
    if (!placement.overlaps.empty())
        context.note("residual",
                     quantile(placement.overlaps, 0.5, [](const ScanOverlap& one) { return one.residual; }));
}

void runRegister(StageContext& context) {
    const std::vector<Reader> captures = context.captures();
    std::vector<CaptureSurface> surfaces;
    Roster firsts;  // In the steps, each capture's first input stands for it.
    for (const Reader& capture : captures) {
        surfaces.push_back({capture.read(kCloud), capture.kind().isMeasured});
        firsts.push_back(capture.rosterOf(kPoses).at(0));
    }
    context.workOn(firsts);
    auto options = context.options<RegisterOptions>();
    options.areIsolated = captures.front().read(kObject) != nullptr;
    RegisterSolver solver(context.backend(), std::move(surfaces), options, startsOf(context, captures));
    context.drive(solver);
    Placement placement = placementOf(solver.registration(), captures);
    report(context, placement, captures);
    context.write(kPlacement, std::move(placement));
}

}  // namespace

std::string reasonFor(const CapturePose& pose) {
    constexpr const char* kRemedy =
        "If it does show the same things, give it a start with three pairs of points, in the ICP view or "
        "with the edit \"join\".";
    switch (pose.fate) {
    case CaptureFate::Placed: return {};
    case CaptureFate::TooFewPoints:
        return "It has too little surface to be fitted to the others. Add inputs to it.";
    case CaptureFate::OtherGroup:
        return fmt::format("It fits only captures that fit nowhere in the model. {}", kRemedy);
    case CaptureFate::FitsNowhere: break;
    }
    if (pose.bestCanSlide && pose.bestAgreement >= kSoundAgreement)
        return fmt::format(
            "It shares only plain surfaces with the other captures, on which it could slide. {}", kRemedy);
    return fmt::format(
        "Its surface fits no other capture's: in the best pose found, {:.0f} % of it overlaps and {:.0f} % "
        "of that agrees. {}",
        100 * pose.bestOverlap, 100 * pose.bestAgreement, kRemedy);
}

Stage registerStage(const Plan& plan) {
    return {
        .name = "register",
        .presence = plan.captures.size() > 1 ? Presence::On : Presence::Absent,
        .readsOfEachCapture =
            [](const CaptureKind&) {
                return Reads{.results = {kCloud, kPoses}, .ifThere = {kGeoreference, kAlignment, kObject}};
            },
        .settings = {settingsOf<RegisterOptions>},
        .edits = {savedEdits<Join>},
        .writes = {kPlacement},
        .effort = 3,
        .run = runRegister};
}

}  // namespace maquette
