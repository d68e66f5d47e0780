#include "core/pipeline/stages/align_stage.h"

#include <fmt/core.h>

#include "core/base/statistics.h"
#include "core/geo/geotiff_keys.h"
#include "core/io/geometry_file.h"
#include "core/pipeline/edits/start.h"
#include "core/pipeline/photos/read_ahead.h"
#include "core/pipeline/stages/poses.h"
#include "core/project/input_contents.h"

namespace maquette {

static void transfer(Archive& archive, ScanPose& scan) {
    archive(scan.fate, scan.middle, scan.worldFromScan);
}

void transfer(Archive& archive, Alignment& alignment) {
    archive(alignment.origin, alignment.cell, alignment.scans, alignment.overlaps);
}

/// Each point of a file with several stations faces its own. Only the side of such a normal is used.
static void faceStations(Geometry& geometry, const std::vector<Station>& stations) {
    for (const Station& station : stations)
        for (std::size_t i = geometry.normals.size(); i < station.end; ++i)
            geometry.normals.push_back(
                normalized(station.position - geometry.origin - geometry.positions[i].as<double>())
                    .as<float>());
}

LoadedScan loadScan(const Photo& scan) {
    GeometryExtras extras;
    Geometry geometry;
    try {
        geometry = readGeometry(scan.path, &extras);
    } catch (const Error&) {
        requireUnchanged(*scan.input);  // Else the error says nothing about the contents.
        throw;
    }
    requireUnchanged(*scan.input);
    // Scanners write NaN where a ray met nothing, so that is no news.
    std::erase_if(extras.warnings,
                  [](const Warning& warning) { return warning.code == "points_not_finite"; });
    const std::vector<Station>& stations = extras.stations;
    const bool isOnePlace = std::ranges::all_of(
        stations, [&](const Station& one) { return one.position == stations[0].position; });
    if (!isOnePlace) faceStations(geometry, stations);
    if (isOnePlace && stations.size() > 1)
        extras.warnings.push_back(
            {"stations_in_one_place", fmt::format("The {} scans in {} all have the scanner in one place, and "
                                                  "are used as they lie. If they were "
                                                  "never registered, save each as a file of its own.",
                                                  stations.size(), scan.name)});
    const auto viewpoint = stations.size() == 1 ? std::optional(stations[0].position) : std::nullopt;
    return {align::pointsOf(geometry, viewpoint), extras.warnings, extras.crsWkt, extras.geoKeys};
}

namespace {

/// The share of the stage's time that reading the scans takes.
constexpr float kReadingShare = 0.1f;

/// Any other error may be gone at the next run, and so must not shape a result.
bool isAboutContents(const std::string& code) {
    return code == "bad_geometry" || code == "truncated" || code == "unknown_format";
}

/// A file that cannot be read is left out, and stays empty. If none can be, that is the error.
std::vector<align::ScanPoints> loadScans(StageContext& context, std::vector<std::optional<Error>>& errors,
                                         std::vector<std::string>& systems) {
    const std::vector<Photo> files = context.filesOf(kInputs);
    ReadAhead<LoadedScan> ahead(firstNumbers(files.size()), [&](int scan) { return loadScan(files[scan]); });
    std::vector<align::ScanPoints> scans(files.size());
    errors.resize(files.size());
    systems.resize(files.size());
    for (int scan = 0; scan < std::ssize(files); ++scan) {
        context.checkpoint(kReadingShare * float(scan) / float(files.size()));
        try {
            LoadedScan loaded = ahead.take(scan);
            scans[scan] = std::move(loaded.points);
            systems[scan] = loaded.crsWkt.empty()
                                ? geo::wktOf(loaded.geoKeys, files[scan].name, loaded.warnings)
                                : loaded.crsWkt;
            for (const Warning& warning : loaded.warnings) context.warn(warning);
        } catch (const Error& error) {
            const ErrorInfo& info = error.info();
            if (isOutOfReach(error) || !isAboutContents(info.code)) throw;
            errors[scan] = error;
            context.leaveOut(scan, fmt::format("It cannot be read: {}. {}", info.cause, info.remedy));
            context.warn({info.code, fmt::format("{} is left out: {}.", files[scan].name, info.cause)});
        }
    }
    if (!errors.empty() && std::ranges::all_of(errors, &std::optional<Error>::has_value))
        throw Error(*errors.front());
    return scans;
}

std::vector<AlignStart> startsOf(const StageContext& context, const std::vector<std::string>& names) {
    const auto indexOf = [&](const std::string& name) {
        return int(std::ranges::find(names, name) - names.begin());
    };
    std::vector<AlignStart> starts;
    for (const ScanStart& edit : context.edits<ScanStart>()) {
        const AlignStart start{indexOf(edit.source), indexOf(edit.target), edit.targetFromSource};
        if (maxOf(start.source, start.target) < std::ssize(names)) starts.push_back(start);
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

void report(StageContext& context, const Alignment& alignment, const std::vector<std::string>& names,
            const std::vector<std::optional<Error>>& errors, bool keepsPlaces) {
    const auto placed = std::ranges::count(alignment.scans, ScanFate::Placed, &ScanPose::fate);
    for (int scan = 0; scan < std::ssize(alignment.scans); ++scan) {
        const std::string& name = names[scan];
        const auto holdsFirmly = [&](const ScanOverlap& pair) {
            return (pair.first == scan || pair.second == scan) && pair.unconstrained == 0;
        };
        if (alignment.scans[scan].fate != ScanFate::Placed && !errors[scan]) {
            context.leaveOut(scan, reasonFor(alignment.scans[scan].fate));
            context.warn({"scan_left_out", name + " fits nowhere and is left out."});
        } else if (!errors[scan] && !keepsPlaces && placed > 1 &&
                   std::ranges::none_of(alignment.overlaps, holdsFirmly)) {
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

/// Scanners give unregistered scans a local system too, so only a projected one counts.
bool lieOnOneMap(std::vector<std::string> systems, const std::vector<std::optional<Error>>& errors) {
    for (std::size_t scan = systems.size(); scan-- > 0;)
        if (errors[scan]) systems.erase(systems.begin() + std::ptrdiff_t(scan));
    if (systems.empty()) return false;
    const std::string& first = systems.front();
    return std::ranges::count(systems, first) == std::ssize(systems) &&
           (first.find("PROJCS[") != std::string::npos || first.find("PROJCRS[") != std::string::npos);
}

void runAlign(StageContext& context) {
    const Roster& roster = context.rosterOf(kInputs);
    const std::vector<std::string> names = context.namesOf(roster);
    context.workOn(roster);
    std::vector<std::optional<Error>> errors;
    std::vector<std::string> systems;
    AlignSolver solver(context.backend(), loadScans(context, errors, systems),
                       context.options<AlignOptions>(), startsOf(context, names));
    const bool keepsPlaces =
        solver.options().trustsSystem && context.edits<ScanStart>().empty() && lieOnOneMap(systems, errors);
    if (keepsPlaces) solver.keepPlaces();
    context.drive(solver, {.progressFrom = kReadingShare});
    const Alignment& alignment = solver.alignment();
    SparseModel model{.lenses = {{.fx = 2, .fy = 2, .cx = 1, .cy = 1, .width = 2, .height = 2}}};
    std::vector<Key> samples;
    for (int scan = 0; scan < std::ssize(alignment.scans); ++scan) {
        const ScanPose& pose = alignment.scans[scan];
        model.photos.push_back(
            {.placed = pose.fate == ScanFate::Placed, .cameraFromWorld = inverse(pose.worldFromScan)});
        context.save(samples.emplace_back(context.key().add(scan)), solver.sampleOf(scan));
    }
    context.writeUnits(kScanSamples, samples, roster);
    context.write(kAlignment, alignment, roster);
    // The world has the coordinates of the first scan that is placed.
    if (const std::string& system = systems[writePoses(context, std::move(model), roster).at(0)];
        !system.empty())
        context.write(kScanSystem, system);
    report(context, alignment, names, errors, keepsPlaces);
}

}  // namespace

Stage alignStage(const Plan&) {
    return {.name = "align",
            .version = 3,
            .scope = Scope::Capture,
            .reads = {.filesOf = {kInputs}},
            .settings = {settingsOf<AlignOptions>},
            .edits = {savedEdits<ScanStart>},
            .writes = {kPoses, kAlignment, kScanSamples, kScanSystem},
            .effort = 5,
            .run = runAlign};
}

}  // namespace maquette
