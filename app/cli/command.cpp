#include "app/cli/command.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "app/cli/console.h"
#include "core/base/error.h"
#include "core/base/setting.h"
#include "core/base/text.h"
#include "core/pipeline/borrowed_settings.h"
#include "core/pipeline/graph/settings.h"

namespace maquette::cli {

std::vector<Command> allCommands() {
    return {
        reconstructCommand(), demoCommand(),    newCommand(),      addCommand(),    setCommand(),
        editCommand(),        checkCommand(),   runCommand(),      statusCommand(), exportCommand(),
        relinkCommand(),      cleanCommand(),   featuresCommand(), matchCommand(),  adjustCommand(),
        convertCommand(),     measureCommand(), controlCommand(),  copyCommand(),   photosCommand(),
        compareCommand(),     markersCommand(), renderCommand(),
    };
}

std::vector<std::string> Arguments::all(const std::string& name) const {
    return has(name) ? given.at(name) : std::vector<std::string>();
}

std::string Arguments::one(const std::string& name, const std::string& otherwise) const {
    return has(name) ? given.at(name).back() : otherwise;
}

int Arguments::integer(const std::string& name, int otherwise, int minimum, int maximum) const {
    if (!has(name)) return otherwise;
    const double number = parseNumber(one(name)).value_or(NAN);
    if (number != std::floor(number) || number < minimum || number > maximum)
        refuseUsage(name, fmt::format("\"{}\" is not allowed", one(name)),
                    fmt::format("Give a whole number from {} to {}.", minimum, maximum));
    return int(number);
}

std::size_t Arguments::bytes(const std::string& name) const {
    if (!has(name)) return 0;
    const std::string text = lowerCase(one(name));
    const std::size_t end = std::min(text.find_first_of("kmgt"), text.size());
    const std::string unit = end < text.size() ? text.substr(end) : "m", rest = unit.substr(1);
    const int power = 10 * int(std::string_view(" kmgt").find(unit[0]));
    const double amount = std::ldexp(parseNumber(trimmed(text.substr(0, end))).value_or(0), power);
    if (amount < 1 << 20 || amount > 1e18 || (!rest.empty() && rest != "b" && rest != "ib"))
        refuseUsage(name, fmt::format("\"{}\" is not a size of a megabyte or more", one(name)),
                    "Give, say, 512M or 6G.");
    return std::size_t(amount);
}

std::map<std::string, std::string> Arguments::pairs(const std::string& name) const {
    return settingsIn(all(name));
}

void refuseUsage(const std::string& subject, const std::string& cause, const std::string& remedy) {
    throw Error({.code = "usage", .subject = subject, .cause = cause, .remedy = remedy});
}

std::vector<Parameter> commonParameters() {
    using Count = Parameter::Count;
    return {
        {.name = "--backend",
         .help = "Where to compute; auto takes CUDA if it can",
         .choices = {"auto", "cpu", "cuda"}},
        {.name = "--device",
         .help = "Which NVIDIA card to use, from 0, as nvidia-smi lists them",
         .valueName = "N"},
        {.name = "--threads", .help = "How many processor threads to use; all by default", .valueName = "N"},
        {.name = "--memory",
         .help = "The most main memory to use, such as 16G; what is free by default",
         .valueName = "SIZE"},
        {.name = "--gpu-memory", .help = "The same for the graphics card", .valueName = "SIZE"},
        {.name = "--json", .help = "Prints one JSON document on standard output", .count = Count::Flag},
        {.name = "--quiet", .help = "Prints errors only", .count = Count::Flag},
        {.name = "--profile", .help = "Times each kernel, which slows the run", .count = Count::Flag}};
}

Parameter setParameter() {
    return {.name = "--set",
            .help = "Changes a setting; may be repeated",
            .count = Parameter::Count::Many,
            .valueName = "KEY=VALUE"};
}

Parameter setParameter(const std::vector<Setting>& settings) {
    Parameter parameter = setParameter();
    for (const Setting& setting : settings)
        parameter.help += fmt::format("\n{}={}: {}", setting.key, setting.get(), setting.help);
    return parameter;
}

Parameter recipeParameter() {
    return {
        .name = "--recipe",
        .help =
            "Takes the settings of another project, or of its project.json; others that you give come first",
        .valueName = "FILE"};
}

SettingValues withRecipe(SettingValues values, const Project& project, const Arguments& arguments,
                         Console& console) {
    if (!arguments.has("--recipe")) return values;
    BorrowedSettings borrowed = borrowSettings(project, arguments.one("--recipe"));
    if (!borrowed.leftOut.empty()) console.say(borrowed.note());
    values.merge(borrowed.values);
    return values;
}

void applySettings(const std::string& command, const std::vector<Setting>& settings,
                   const std::map<std::string, std::string>& values) {
    for (const auto& pair : values) {
        const auto setting = std::find_if(settings.begin(), settings.end(),
                                          [&](const Setting& known) { return known.key == pair.first; });
        if (setting == settings.end())
            throw Error({.code = "unknown_setting",
                         .subject = pair.first,
                         .cause = command + " has no such setting",
                         .remedy = "See \"maquette " + command + " --help\"."});
        setting->set(pair.second);
    }
}

std::vector<std::string> namedStages(const Arguments& arguments) {
    std::vector<std::string> names;
    std::istringstream list(arguments.one("--until"));
    for (std::string name; std::getline(list, name, ',');) names.push_back(name);
    return names;
}

Parameter overwriteParameter() {
    return {.name = "--overwrite",
            .help = "Also replaces files that Maquette did not write, or that have changed since",
            .count = Parameter::Count::Flag};
}

Overwrite overwriteOf(const Arguments& arguments) {
    return arguments.has("--overwrite") ? Overwrite::Anything : Overwrite::OwnFiles;
}

Parameter projectParameter() {
    return {.name = "PROJECT", .help = "The project's folder", .required = true};
}

Parameter inputsParameter() {
    return {.name = "INPUT", .help = "Folders or files", .count = Parameter::Count::Many, .required = true};
}

std::vector<std::filesystem::path> inputPaths(const Arguments& arguments) {
    const std::vector<std::string> words = arguments.all("INPUT");
    return {words.begin(), words.end()};
}

Parameter roleParameter() {
    return {.name = "--role",
            .help =
                "Takes the files that fit the pattern for a photo, video, scan, mask, positions, control or "
                "other",
            .count = Parameter::Count::Many,
            .valueName = "PATTERN=ROLE"};
}

Reading inputsToAdd(const Arguments& arguments, Console& console) {
    Reading reading = readFolders(inputPaths(arguments), RoleRules::from(arguments.all("--role")));
    if (reading.files.size() > reading.inputs.size()) console.say(summaryOf(reading.files));
    for (const Warning& warning : reading.warnings) console.warn(warning);
    for (const FileRole& file : reading.files)
        if (file.role == Role::Video && file.isUsed)
            console.say("Choosing frames from " + file.name + ", which reads the video twice.");
    return reading;
}

}  // namespace maquette::cli
