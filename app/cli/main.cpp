#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <filesystem>
#include <iostream>

#include "app/cards.h"
#include "app/cli/command.h"
#include "app/cli/console.h"
#include "core/base/parallel.h"
#include "core/base/platform/process.h"

namespace maquette::cli {
namespace {

using Count = Parameter::Count;

void declare(CLI::App& app, const Parameter& parameter, Arguments& arguments) {
    const std::string& name = parameter.name;
    if (parameter.count == Count::Flag) {
        app.add_flag_callback(
            name, [&arguments, name] { arguments.given[name] = {"true"}; }, parameter.help);
        return;
    }
    const auto keep = [&arguments, name](const CLI::results_t& words) {
        return !(arguments.given[name] = words).empty();
    };
    CLI::Option* option = app.add_option(name, keep, parameter.help)->required(parameter.required);
    option->type_name(name.starts_with('-') && parameter.choices.empty() ? parameter.valueName : "");
    if (!parameter.choices.empty()) option->check(CLI::IsMember(parameter.choices));
    if (name.starts_with('-'))
        option->take_all();
    else if (parameter.count == Count::Many)
        option->expected(1, -1)->allow_extra_args();
}

/// The window is a program of its own, so that this one needs no Qt.
[[noreturn]] void openWindow(char** argv) {
    const std::filesystem::path program = thisProgram().replace_filename("maquette-gui");
    becomeProgram(program, argv);
    throw Error({.code = "no_window",
                 .subject = program.string(),
                 .cause = "the window's program is not installed",
                 .remedy = "Install it, or use the commands that \"maquette --help\" lists."});
}

/// Null if the help or the version was printed instead.
const Command* parse(int argc, char** argv, const std::vector<Command>& commands, Arguments& arguments) {
    CLI::App app("Maquette turns photos into 3D models. Without a command it opens its window.", "maquette");
    app.set_version_flag("--version", "maquette " MAQUETTE_VERSION);
    app.require_subcommand(0, 1);
    for (const Parameter& parameter : commonParameters()) declare(app, parameter, arguments);
    app.add_subcommand("open", "Opens a project in the window");
    for (const Command& command : commands) {
        CLI::App& own = *app.add_subcommand(command.name, command.help);
        for (const Parameter& parameter : command.parameters) declare(own, parameter, arguments);
        for (const Parameter& parameter : commonParameters()) declare(own, parameter, arguments);
    }
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        app.exit(request);
        return nullptr;
    } catch (const CLI::ParseError& error) {
        const std::string name = app.get_subcommands().empty()
                                     ? "maquette"
                                     : "maquette " + app.get_subcommands().front()->get_name();
        refuseUsage(name, error.what(), "See \"" + name + " --help\".");
    }
    const auto chosen = std::find_if(commands.begin(), commands.end(), [&](const Command& command) {
        return app.got_subcommand(command.name);
    });
    if (chosen == commands.end()) refuseUsage("maquette", "no command is given", "See \"maquette --help\".");
    return &*chosen;
}

/// Whether the first word that is not a common option is "open", or there is none.
bool asksForWindow(const std::vector<std::string>& words) {
    std::size_t first = 0;
    const auto isCommon = [](const std::string& word) {
        return word.starts_with("--backend") || word.starts_with("--device") || word.starts_with("--threads");
    };
    while (first < words.size() && isCommon(words[first]))
        first += words[first].find('=') == std::string::npos ? 2 : 1;
    return first == words.size() || (first < words.size() && words[first] == "open");
}

/// A card that is asked for is not replaced by the processor.
std::string backendOf(const Arguments& arguments) {
    if (!arguments.has("--device")) return arguments.one("--backend", "auto");
    if (arguments.one("--backend") == "cpu")
        refuseUsage("--device", "it does not go with --backend cpu", "Leave one of them out.");
    return "cuda";
}

void chooseCard(const Arguments& arguments, Console& console) {
    constexpr int kLastCard = 999;
    const int number = arguments.integer("--device", 0, 0, kLastCard);
    if (arguments.has("--slurm")) return;  // The cards are on the nodes.
    if (arguments.has("--device")) return useCard(number);
    if (!arguments.has("--shard") || arguments.one("--backend") == "cpu") return;
    if (const std::optional<int> taken = useIdlestCard())
        console.say("This shard takes card " + std::to_string(*taken) + '.');
}

int run(int argc, char** argv) {
    const std::vector<std::string> words(argv + 1, argv + argc);
    auto console = std::make_unique<Console>(
        Console::Options{.json = std::count(words.begin(), words.end(), "--json") > 0});
    try {
        if (asksForWindow(words)) openWindow(argv);
        Console::handleInterrupts();
        const std::vector<Command> commands = allCommands();
        Arguments arguments;
        const Command* command = parse(argc, argv, commands, arguments);
        if (command == nullptr) return std::cout.flush() ? 0 : 1;
        const ThreadLimit threads(arguments.integer("--threads", 0, 0, 4096));
        console = std::make_unique<Console>(
            Console::Options{backendOf(arguments),
                             arguments.has("--json"),
                             arguments.has("--quiet"),
                             arguments.has("--profile"),
                             {arguments.bytes("--memory"), arguments.bytes("--gpu-memory")}});
        chooseCard(arguments, *console);
        command->run(arguments, *console);
        return console->status;
    } catch (...) {
        return console->fail(currentError());
    }
}

}  // namespace
}  // namespace maquette::cli

int main(int argc, char** argv) {
    return maquette::cli::run(argc, argv);
}
