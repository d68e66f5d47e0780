#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "app/cli/command.h"
#include "app/cli/console.h"
#include "core/base/length_unit.h"
#include "core/base/stopwatch.h"
#include "core/base/text.h"
#include "core/base/transform.h"
#include "core/compare/compare.h"
#include "core/io/distance_map.h"
#include "core/measure/units.h"

namespace maquette::cli {
namespace {

/// In the file's unit, which a number alone counts.
std::optional<double> toleranceOf(const Arguments& arguments, const LengthUnit& unit) {
    if (!arguments.has("--tolerance")) return {};
    const std::string word(trimmed(arguments.one("--tolerance")));
    const std::optional<double> length = measure::parseLength(word);
    if (!length || !(*length >= 0) || *length > 1e12)
        refuseUsage("--tolerance", fmt::format("\"{}\" is not a length", word),
                    "Give a number in the file's unit, such as 0.002, or one with its unit, such as 2mm.");
    const bool isBare = parseNumber(word) || word.find_first_not_of("0123456789.,") == std::string::npos;
    return isBare ? *length : *length / unit.metres;
}

Json matrixOf(const Rigid3d& pose) {
    Json rows = Json::array();
    for (int row = 0; row < 3; ++row) {
        const Vec3d turn = pose.rotation.rows[row];
        rows.push_back({turn.x, turn.y, turn.z, pose.translation[row]});
    }
    rows.push_back({0, 0, 0, 1});
    return rows;
}

/// The histogram in fewer rows.
std::string barsOf(const DistanceSummary& summary, bool isSigned) {
    constexpr int kRows = 10, kEach = DistanceSummary::kBins / kRows, kWidth = 40;
    std::string text;
    for (int row = isSigned ? 0 : kRows / 2; row < kRows; ++row) {
        const auto first = summary.histogram.begin() + std::ptrdiff_t{row} * kEach;
        const double share = std::accumulate(first, first + kEach, 0.0) / summary.count;
        const auto edge = [&](int at) { return summary.range * (2 * at - kRows) / kRows; };
        const std::string span = row == 0 ? fmt::format("below {:.4g}", edge(1))
                                 : row == kRows - 1
                                     ? fmt::format("from {:.4g}", edge(row))
                                     : fmt::format("{:.4g} to {:.4g}", edge(row), edge(row + 1));
        text += fmt::format("{:>24} {:5.1f} %", span, 100 * share);
        if (const long bar = std::lround(share * kWidth); bar > 0) text += "  " + std::string(bar, '#');
        text += '\n';
    }
    return text;
}

void compareFiles(const Arguments& arguments, Console& console) {
    const std::filesystem::path file = arguments.one("FILE"), referenceFile = arguments.one("REFERENCE");
    const LengthUnit unit = lengthUnitNamed(arguments.one("--unit")).value_or(LengthUnit{});
    const LengthUnit referenceUnit = lengthUnitNamed(arguments.one("--reference-unit")).value_or(unit);
    const std::optional<double> tolerance = toleranceOf(arguments, unit);
    const bool aligns = arguments.has("--align");
    if (arguments.has(kOutput)) checkDistanceMapOutput(arguments.one(kOutput), {file, referenceFile});
    console.startBackend();
    std::vector<Warning> warnings;
    Geometry subject = readToCompare(file, 1, warnings);
    const Geometry reference = readToCompare(referenceFile, referenceUnit.metres / unit.metres, warnings);

    Backend& backend = console.backend();
    DistanceSolver solver(backend, subject, reference, aligns);
    Buffer<float> distances;
    DistanceSummary summary;
    double seconds = 0;
    console.runJob([&](JobControl& control) {
        const Stopwatch stopwatch;
        while (!solver.finished()) {
            control.checkpoint();
            control.report("Comparing", solver.step(Watch::None).progress);
        }
        distances = solver.takeDistances();
        summary = summarise(distances, tolerance.value_or(usualTolerance(reference)));
        seconds = stopwatch.seconds();
    });
    std::ranges::move(doubtsAbout(subject, reference, summary, aligns), std::back_inserter(warnings));
    for (const Warning& warning : warnings) console.warn(warning);

    Json json{{"rms", summary.rms},
              {"median", summary.median},
              {"p95", summary.p95},
              {"max", summary.max},
              {"within", summary.within},
              {"mean", summary.mean},
              {"tolerance", summary.tolerance},
              {"points", summary.count},
              {"signed", solver.isSigned()},
              {"histogram", {{"from", -summary.range}, {"to", summary.range}, {"counts", summary.histogram}}},
              {"seconds", seconds},
              {"backend", nameOf(backend.kind())},
              {"warnings", Json::array()}};
    const Rigid3d pose = solver.referenceFromSubject();
    if (aligns) json["transform"] = matrixOf(pose);
    const std::string text = fmt::format(
        "{}, in the file's unit: RMS {:.4g}, median {:.4g}, 95 % within {:.4g}, at most {:.4g}.\n"
        "{:.2f} % lie within the tolerance of {:.4g}.\n{}",
        counted(summary.count, "point"), summary.rms, summary.median, summary.p95, summary.max,
        100 * summary.within, summary.tolerance, barsOf(summary, solver.isSigned()));
    if (arguments.has(kOutput)) {
        if (aligns) transform(subject, {1, pose.rotation, pose.translation});
        const std::vector<float> values = distances.download();
        writeDistanceMap(arguments.one(kOutput), std::move(subject), summary.colorsOf(values), values);
    }
    console.result(json, text);
}

}  // namespace

Command compareCommand() {
    return {"compare",
            "Measures the signed distances from a mesh or a cloud to a reference",
            {{.name = "FILE", .help = "The mesh or cloud whose vertices are measured", .required = true},
             {.name = "REFERENCE", .help = "The mesh or cloud that it should match", .required = true},
             {.name = "--align",
              .help = "First turns and shifts the file onto the reference, from any pose",
              .count = Parameter::Count::Flag},
             {.name = "--tolerance",
              .help = "A number in the file's unit, or such as 0.5mm; by default about a thousandth of the "
                      "reference's size",
              .valueName = "LENGTH"},
             {.name = "--unit", .help = "The file's unit; m by default", .choices = lengthUnitSymbols()},
             {.name = "--reference-unit",
              .help = "The reference's unit; the file's by default",
              .choices = lengthUnitSymbols()},
             {.name = kOutput,
              .help = "Writes the file with each vertex's distance, and coloured by it",
              .valueName = "FILE.ply"}},
            compareFiles};
}

}  // namespace maquette::cli
