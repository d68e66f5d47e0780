#include <fmt/core.h>

#include <algorithm>

#include "core/align/merge.h"
#include "core/base/parallel.h"
#include "core/base/sparse_model.h"
#include "core/base/statistics.h"
#include "core/io/geometry_file.h"
#include "core/pipeline/parts.h"
#include "core/pipeline/stage.h"
#include "core/pipeline/stages/mesh_stage.h"
#include "core/pipeline/stages/scans.h"
#include "core/pipeline/trim.h"
#include "core/project/transfers.h"

namespace maquette {

void transfer(Archive& archive, ScanPose& scan) {
    archive(scan.fate, scan.middle, scan.worldFromScan);
}

void transfer(Archive& archive, Alignment& alignment) {
    archive(alignment.origin, alignment.cell, alignment.scans, alignment.overlaps);
}

namespace {

align::ScanPoints loadScan(const Photo& scan, std::vector<Warning>* warnings = nullptr) {
    GeometryExtras extras;
    const Geometry geometry = readGeometry(scan.path, &extras);
    // Scanners write NaN where a ray met nothing, so that is no news.
    std::erase_if(extras.warnings,
                  [](const Warning& warning) { return warning.code == "points_not_finite"; });
    if (warnings != nullptr) *warnings = extras.warnings;
    return align::pointsOf(geometry, extras.viewpoint);
}

/// A file that cannot be read is left out, and stays empty. If none can be, that is the error.
std::vector<align::ScanPoints> loadScans(StageContext& context, std::vector<std::optional<Error>>& errors) {
    const std::vector<Photo>& files = context.photos();
    std::vector<align::ScanPoints> scans(files.size());
    std::vector<std::vector<Warning>> warnings(files.size());
    errors.resize(files.size());
    for (std::size_t first = 0; first < files.size(); first += threadCount()) {
        context.checkpoint(0.1f * float(first) / float(files.size()));
        parallelFor(minOf<std::size_t>(threadCount(), files.size() - first), [&](std::size_t offset) {
            const std::size_t i = first + offset;
            try {
                scans[i] = loadScan(files[i], &warnings[i]);
            } catch (const Error& error) {
                if (error.info().code == "unreadable") throw;
                errors[i] = error;
            }
        });
    }
    if (!errors.empty() && std::ranges::all_of(errors, &std::optional<Error>::has_value))
        throw Error(*errors.front());
    for (std::size_t i = 0; i < files.size(); ++i) {
        for (const Warning& warning : warnings[i]) context.warn(warning);
        if (!errors[i]) continue;
        const ErrorInfo& info = errors[i]->info();
        context.leaveOut(int(i), fmt::format("It cannot be read: {}. {}", info.cause, info.remedy));
        context.warn({info.code, fmt::format("{} is left out: {}.", files[i].name, info.cause)});
    }
    return scans;
}

std::vector<AlignStart> startsOf(const StageContext& context) {
    const std::vector<Photo>& scans = context.photos();
    const auto indexOf = [&](const std::string& name) {
        return int(std::ranges::find(scans, name, &Photo::name) - scans.begin());
    };
    std::vector<AlignStart> starts;
    for (const Edit* edit : context.edits()) {
        require(edit->photos.size() == 2 && edit->numbers.size() == 12, "a start has two scans and a pose");
        AlignStart start{indexOf(edit->photos[0]), indexOf(edit->photos[1])};
        for (int i = 0; i < 12; ++i)
            (i % 4 == 3 ? start.targetFromSource.translation[i / 4]
                        : start.targetFromSource.rotation(i / 4, i % 4)) = edit->numbers[i];
        if (maxOf(start.source, start.target) < std::ssize(scans)) starts.push_back(start);
    }
    return starts;
}

const char* reasonFor(ScanFate fate) {
    switch (fate) {
    case ScanFate::TooFewPoints:
        return "It has too few points at the size of the other scans. Check that all share one unit.";
    case ScanFate::OtherGroup:
        return "It fits only scans that fit nowhere in the largest group. Add a scan that overlaps both "
               "groups, "
               "or give one a start in the ICP view.";
    default:
        return "It fits no other scan. Check its unit, add a scan that overlaps it, or give it a start in "
               "the ICP view.";
    }
}

void report(StageContext& context, const Alignment& alignment,
            const std::vector<std::optional<Error>>& errors) {
    const auto placed = std::ranges::count(alignment.scans, ScanFate::Placed, &ScanPose::fate);
    for (int scan = 0; scan < std::ssize(alignment.scans); ++scan) {
        const std::string& name = context.photos()[scan].name;
        const auto holdsFirmly = [&](const ScanOverlap& pair) {
            return (pair.first == scan || pair.second == scan) && pair.unconstrained == 0;
        };
        if (alignment.scans[scan].fate != ScanFate::Placed && !errors[scan]) {
            context.leaveOut(scan, reasonFor(alignment.scans[scan].fate));
            context.warn({"scan_left_out", name + " fits nowhere and is left out."});
        } else if (!errors[scan] && placed > 1 && std::ranges::none_of(alignment.overlaps, holdsFirmly)) {
            context.warn(
                {"unconstrained", name + " can slide or turn along its neighbours, so its pose rests on "
                                         "where it started. Include a corner or an object in the overlap."});
        }
    }
    std::vector<float> residuals;
    for (const ScanOverlap& pair : alignment.overlaps) residuals.push_back(pair.residual);
    context.note("scans", double(placed));
    context.note("pairs", double(residuals.size()));
    if (!residuals.empty()) context.note("residual", median(residuals));
}

void alignScans(StageContext& context) {
    std::vector<std::optional<Error>> errors;
    AlignSolver solver(context.backend(), loadScans(context, errors), context.options<AlignOptions>(),
                       startsOf(context));
    context.drive(solver, {.progressFrom = 0.1f});
    const Alignment& alignment = solver.alignment();
    const auto outputPart = [&](int part, auto value) {
        const Key key = context.unitKey().add(context.recipeKey()).add("part").add(part);
        context.save(key, std::move(value));
        context.outputFor(part, key);
    };
    SparseModel model{.lenses = {{.fx = 2, .fy = 2, .cx = 1, .cy = 1, .width = 2, .height = 2}}};
    for (int scan = 0; scan < std::ssize(alignment.scans); ++scan) {
        const ScanPose& pose = alignment.scans[scan];
        model.photos.push_back(
            {.placed = pose.fate == ScanFate::Placed, .cameraFromWorld = inverse(pose.worldFromScan)});
        outputPart(scan, solver.sampleOf(scan));
    }
    outputPart(kAlignmentPart, alignment);
    context.output(std::move(model));
    report(context, alignment, errors);
}

DeviceCloud mergeScans(StageContext& context) {
    const Alignment alignment = *alignmentOf(context.workspace());
    // Reading is most of the work, so a batch of files is read at once.
    std::vector<std::optional<align::ScanPoints>> ahead(alignment.scans.size());
    const auto load = [&](int scan) {
        const std::size_t batch =
            ahead[scan] ? 0 : minOf<std::size_t>(minOf(threadCount(), 8), ahead.size() - scan);
        parallelFor(batch, [&](std::size_t offset) {
            if (alignment.scans[scan + offset].fate == ScanFate::Placed)
                ahead[scan + offset] = loadScan(context.photos()[scan + offset]);
        });
        return MergeSolver::Input{*std::exchange(ahead[scan], {}), context.input<DeviceCloud>("align", scan)};
    };
    MergeSolver solver(context.backend(), alignment, load, context.options<MergeOptions>());
    context.drive(solver);
    return solver.cloud();
}

}  // namespace

std::shared_ptr<const Alignment> alignmentOf(const Workspace& workspace) {
    return workspace.project().kind == "scans" ? workspace.result<Alignment>("align", kAlignmentPart)
                                               : nullptr;
}

Stage alignStage() {
    return {.name = "align",
            .settings = {settingsOf<AlignOptions>},
            .editKinds = {"start"},
            .effort = 5,
            .run = alignScans};
}

Stage scanCloudStage() {
    return {.name = "cloud",
            .settings = {settingsOf<MergeOptions>},
            .editKinds = {"crop", "erase_points"},
            .run = [](StageContext& context) { outputCloud(context, [&] { return mergeScans(context); }); }};
}

Stage scanMeshStage() {
    return surfaceStage(
        [](StageContext& context) { outputMesh(context, [&] { return meshCloud(context, {}); }); });
}

}  // namespace maquette
