#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/project/folder_reading.h"
#include "core/project/parts.h"

namespace maquette {
struct Setting;
}  // namespace maquette

// Commands describe their arguments in these plain structs; main.cpp alone includes the parser.
namespace maquette::cli {

class Console;

inline constexpr const char* kOutput = "-o,--output";

/// A name that starts with "-" is an option, such as "-o,--output"; any other is a positional argument.
struct Parameter {
    enum class Count { Flag, One, Many };
    std::string name;
    std::string help;
    Count count = Count::One;
    bool required = false;
    std::string valueName = "TEXT";
    std::vector<std::string> choices;
};

/// What the user gave, under each parameter's whole name.
struct Arguments {
    std::map<std::string, std::vector<std::string>> given;

    [[nodiscard]] bool has(const std::string& name) const { return given.contains(name); }
    [[nodiscard]] std::vector<std::string> all(const std::string& name) const;
    [[nodiscard]] std::string one(const std::string& name, const std::string& otherwise = "") const;
    /// Throws a usage error unless it is a whole number in the range.
    [[nodiscard]] int integer(const std::string& name, int otherwise, int minimum, int maximum) const;
    /// From a size such as "6G", "1.5GB" or "512", which counts megabytes; 0 if it is not given.
    [[nodiscard]] std::size_t bytes(const std::string& name) const;
    /// From "KEY=VALUE" words.
    [[nodiscard]] std::map<std::string, std::string> pairs(const std::string& name) const;
};

struct Command {
    std::string name;
    std::string help;
    std::vector<Parameter> parameters;
    void (*run)(const Arguments&, Console&) = nullptr;
};

[[noreturn]] void refuseUsage(const std::string& subject, const std::string& cause,
                              const std::string& remedy);

/// Those that every command has.
[[nodiscard]] std::vector<Parameter> commonParameters();
/// "--set KEY=VALUE", any number of times.
[[nodiscard]] Parameter setParameter();
/// For a command without a project: the same, with its settings and their values in the help.
[[nodiscard]] Parameter setParameter(const std::vector<Setting>& settings);
[[nodiscard]] Parameter recipeParameter();
/// The values, and those that "--recipe" adds for this project.
[[nodiscard]] SettingValues withRecipe(SettingValues values, const Project& project,
                                       const Arguments& arguments, Console& console);
/// Throws `unknown_setting` for a key that is not among the command's settings.
void applySettings(const std::string& command, const std::vector<Setting>& settings,
                   const std::map<std::string, std::string>& values);
/// Those of "--until".
[[nodiscard]] std::vector<std::string> namedStages(const Arguments& arguments);
[[nodiscard]] Parameter overwriteParameter();
[[nodiscard]] Overwrite overwriteOf(const Arguments& arguments);
[[nodiscard]] Parameter projectParameter();
[[nodiscard]] Parameter inputsParameter();
[[nodiscard]] std::vector<std::filesystem::path> inputPaths(const Arguments& arguments);
/// "--role PATTERN=ROLE", any number of times.
[[nodiscard]] Parameter roleParameter();
/// What is at those paths, for a project. It says what it has found, and announces videos, whose frames take
/// a while to choose.
[[nodiscard]] Reading inputsToAdd(const Arguments& arguments, Console& console);

/// In the order of the help text.
[[nodiscard]] std::vector<Command> allCommands();

[[nodiscard]] Command reconstructCommand();
[[nodiscard]] Command demoCommand();
[[nodiscard]] Command newCommand();
[[nodiscard]] Command addCommand();
[[nodiscard]] Command setCommand();
[[nodiscard]] Command editCommand();
[[nodiscard]] Command checkCommand();
[[nodiscard]] Command cleanCommand();
[[nodiscard]] Command relinkCommand();
[[nodiscard]] Command runCommand();
[[nodiscard]] Command statusCommand();
[[nodiscard]] Command exportCommand();
[[nodiscard]] Command measureCommand();
[[nodiscard]] Command controlCommand();
[[nodiscard]] Command renderCommand();
[[nodiscard]] Command featuresCommand();
[[nodiscard]] Command matchCommand();
[[nodiscard]] Command adjustCommand();
[[nodiscard]] Command convertCommand();
[[nodiscard]] Command compareCommand();
[[nodiscard]] Command copyCommand();
[[nodiscard]] Command photosCommand();
[[nodiscard]] Command markersCommand();

}  // namespace maquette::cli
