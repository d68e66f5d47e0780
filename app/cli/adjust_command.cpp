#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "app/cli/command.h"
#include "app/cli/console.h"
#include "app/cli/json_forms.h"
#include "core/base/text.h"
#include "core/bundle/bundle.h"
#include "core/io/bal.h"
#include "core/io/colmap_bundle.h"

namespace maquette::cli {
namespace {

constexpr const char* kInput = "BAL_FILE|COLMAP_FOLDER";

LensFreedom freedomOf(const std::string& list) {
    LensFreedom free;
    for (std::size_t begin = 0, end = 0; begin <= list.size(); begin = end + 1) {
        end = std::min(list.find(',', begin), list.size());
        const std::string_view word = trimmed(std::string_view(list).substr(begin, end - begin));
        if (word == "focal")
            free.focal = free.aspect = true;
        else if (word == "principal")
            free.principal = true;
        else if (word == "k1")
            free.k1 = true;
        else if (word == "k2")
            free.k2 = true;
        else if (word == "higher")
            free.higher = true;
        else if (word != "none" && !word.empty())
            refuseUsage("--refine", fmt::format("\"{}\" is not a part of a lens", word),
                        "List any of focal, k1, k2, principal and higher, or give none.");
    }
    return free;
}

BundleOptions optionsOf(const Arguments& arguments) {
    BundleOptions options;
    std::map<std::string, std::string> values = arguments.pairs("--set");
    if (arguments.has("--precision")) values["bundle.precision"] = arguments.one("--precision");
    applySettings("adjust", options.settings(), values);
    return options;
}

/// The problem, and the model that it was made from, if any.
struct Input {
    BundleProblem problem;
    std::optional<ColmapModel> model;
};

Input readInput(const std::filesystem::path& path, LensFreedom free) {
    Input input;
    if (std::error_code ignored; std::filesystem::is_directory(path, ignored)) {
        input.model = readColmap(path);
        input.problem = bundleProblemOf(*input.model, free);
    } else {
        input.problem = readBal(path);
        for (BundleLens& lens : input.problem.lenses) lens.free = free;
    }
    return input;
}

/// Reads each use of an option as a prior. It is "ID" if `held`, and otherwise "ID,X,Y,Z,DEVIATION". An ID
/// is one of the `records`', or without them an index below `count`.
template <class Record>
std::vector<PositionPrior> constraintsOf(const Arguments& arguments, const char* option, bool held,
                                         const std::vector<Record>* records, std::size_t count) {
    const auto idAt = [&](std::size_t index) {
        return double(records != nullptr ? (*records)[index].id : index);
    };
    std::vector<PositionPrior> priors;
    for (const std::string& word : arguments.all(option)) {
        std::vector<double> n = parseNumbers(word).value_or(std::vector<double>());
        if (n.size() != (held ? 1 : 5) || (!held && n[4] <= 0))
            refuseUsage(option, fmt::format("\"{}\" has the wrong form", word),
                        held ? "Give one ID." : "Give ID,X,Y,Z,DEVIATION, with a deviation above 0.");
        n.resize(5);
        std::size_t index = 0;
        while (index < count && idAt(index) != n[0]) ++index;
        if (index == count)
            refuseUsage(option, fmt::format("nothing has the ID {}", n[0]),
                        "Give COLMAP's identifier, or BAL's index from 0.");
        priors.push_back({int(index), {n[1], n[2], n[3]}, {n[4], n[4], n[4]}});
    }
    return priors;
}

void constrain(const Arguments& arguments, Input& input) {
    BundleProblem& problem = input.problem;
    const auto* const images = input.model ? &input.model->images : nullptr;
    const auto* const points = input.model ? &input.model->points : nullptr;
    for (const PositionPrior& held :
         constraintsOf(arguments, "--hold-pose", true, images, problem.cameras.size()))
        problem.cameras[held.index].held = true;
    for (const PositionPrior& held :
         constraintsOf(arguments, "--hold-point", true, points, problem.points.size()))
        problem.heldPoints.push_back(held.index);
    problem.cameraPriors =
        constraintsOf(arguments, "--position-prior", false, images, problem.cameras.size());
    problem.controlPoints = constraintsOf(arguments, "--control-point", false, points, problem.points.size());
}

/// CUDA finishes starting on first use, when it loads the kernels and opens its memory pool. A problem of
/// two observations has that done before the clock starts.
void finishStartUp(Backend& backend, Precision precision) {
    BundleProblem problem{{{}}, std::vector<BundleCamera>(2), {{0, 0, 1}}, {{0, 0, {1, 0}}, {1, 0, {0, 1}}}};
    adjustBundle(backend, problem, {.maxIterations = 1, .precision = precision});
}

BundleSummary solve(Console& console, BundleProblem& problem, const BundleOptions& options) {
    Backend& backend = console.backend();
    BundleSummary summary;
    console.runJob([&](JobControl& control) {
        if (backend.kind() == BackendKind::Cuda) finishStartUp(backend, options.precision);
        BundleSolver solver(backend, problem, options);
        while (!solver.finished()) {
            control.checkpoint();
            control.report("Adjusting", solver.step(Watch::None).progress);
        }
        solver.writeTo(problem);
        summary = solver.summary();
    });
    return summary;
}

void report(Console& console, const BundleSummary& summary, Precision precision) {
    Json iterations = Json::array(), warnings = Json::array();
    for (const BundleIteration& step : summary.iterations)
        iterations.push_back({{"cost", step.cost},
                              {"seconds", step.seconds},
                              {"damping", step.damping},
                              {"step_px", step.stepPx},
                              {"accepted", step.accepted},
                              {"linear_iterations", step.linearIterations}});
    for (const Warning& warning : summary.warnings) {
        warnings.push_back(jsonOf(warning));
        console.say("Warning: " + warning.message);
    }
    console.result(
        {{"initial_cost", summary.initialCost},
         {"final_cost", summary.finalCost},
         {"iterations", iterations},
         {"stop", nameOf(summary.stop)},
         {"observations", summary.observationsUsed},
         {"solver", summary.solver == ReducedSolver::Direct ? "direct" : "iterative"},
         {"precision", precision == Precision::F32 ? "f32" : "f64"},
         {"backend", nameOf(console.backend().kind())},
         {"warnings", warnings}},
        fmt::format("The cost went from {:.9g} to {:.9g} in {}, {:.3g} s ({}).\n", summary.initialCost,
                    summary.finalCost, counted(summary.iterations.size(), "iteration"),
                    summary.iterations.empty() ? 0 : summary.iterations.back().seconds,
                    nameOf(summary.stop)));
}

void adjust(const Arguments& arguments, Console& console) {
    const BundleOptions options = optionsOf(arguments);
    const LensFreedom free = freedomOf(arguments.one("--refine", "focal,k1,k2"));
    console.startBackend();
    Input input = readInput(arguments.one(kInput), free);
    constrain(arguments, input);
    std::optional<StagedParts> staged;
    if (arguments.has(kOutput) && input.model)
        staged.emplace(colmapParts(arguments.one(kOutput)), overwriteOf(arguments));
    BundleSummary summary = solve(console, input.problem, options);
    if (input.model && input.model->hadRigs)
        summary.warnings.push_back(
            {"rigs_ignored", "Each image of a rig was adjusted by itself, and the output has no rigs."});
    if (staged) {
        takeSolution(input.problem, *input.model);
        writeColmap(staged->folder(), *input.model);
        staged->commit();
    } else if (arguments.has(kOutput)) {
        writeBal(arguments.one(kOutput), input.problem);
    }
    report(console, summary, options.precision);
}

}  // namespace

Command adjustCommand() {
    constexpr auto kMany = Parameter::Count::Many;
    BundleOptions defaults;
    return {"adjust",
            "Runs bundle adjustment on a BAL problem or a COLMAP model",
            {{.name = kInput, .help = "The problem to adjust", .required = true},
             {.name = kOutput, .help = "Writes the result, in the input's format", .valueName = "OUT"},
             overwriteParameter(),
             {.name = "--precision", .help = "Of the derivatives; f64 by default", .choices = {"f32", "f64"}},
             {.name = "--refine",
              .help = "Any of focal, k1, k2, principal and higher (p1 and p2, or k3 and k4), or none; "
                      "focal,k1,k2 by default",
              .valueName = "LIST"},
             {"--hold-pose", "Holds a pose, named by COLMAP's image identifier or BAL's index", kMany, false,
              "ID"},
             {"--hold-point", "Holds a point", kMany, false, "ID"},
             {"--position-prior", "Draws a camera's centre towards a position", kMany, false,
              "ID,X,Y,Z,DEVIATION"},
             {"--control-point", "Draws a point towards a position", kMany, false, "ID,X,Y,Z,DEVIATION"},
             setParameter(defaults.settings())},
            adjust};
}

}  // namespace maquette::cli
