// describe reference|man|bash FILE: writes a page or a completion script from the commands' and settings'
// declarations. The build runs it; it is not installed.
#include <fmt/core.h>

#include <algorithm>
#include <regex>

#include "app/cli/command.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/file.h"
#include "core/pipeline/graph/capture_kind.h"

namespace maquette::cli {
namespace {

using Words = std::vector<std::string>;

std::string replaced(const std::string& text, const char* pattern, const char* replacement) {
    return std::regex_replace(text, std::regex(pattern), replacement);
}

bool isOption(const Parameter& parameter) {
    return parameter.name.starts_with('-');
}

std::string formOf(const Parameter& parameter) {
    if (!isOption(parameter))
        return parameter.name + (parameter.count == Parameter::Count::Many ? "..." : "");
    const std::string value =
        parameter.choices.empty() ? parameter.valueName : joined(parameter.choices, "|");
    return replaced(parameter.name, ",", ", ") +
           (parameter.count == Parameter::Count::Flag ? "" : ' ' + value);
}

std::string usageOf(const Command& command) {
    Words words{"maquette", command.name};
    for (const Parameter& parameter : command.parameters)
        if (!isOption(parameter) || parameter.required)
            words.push_back(parameter.required ? replaced(formOf(parameter), ", \\S+", "")
                                               : '[' + formOf(parameter) + ']');
    return joined(words, " ");
}

/// Each once, with the kinds of project that have it.
std::vector<std::pair<DeclaredSetting, Words>> settingsOfAllKinds() {
    std::vector<std::pair<DeclaredSetting, Words>> all;
    std::vector<Project> projects;
    Project mixed;
    for (const CaptureKind* kind : captureKinds()) {
        mixed.inputs.push_back({.name = kind->name, .kind = kind->name, .capture = kind->name});
        projects.push_back({.inputs = {mixed.inputs.back()}});
    }
    projects.push_back(mixed);
    for (const Project& project : projects) {
        const bool isMixed = project.inputs.size() > 1;
        const std::string kind = isMixed ? "several captures" : project.inputs.front().kind;
        for (const DeclaredSetting& declared : allSettings(project)) {
            const auto known = std::find_if(all.begin(), all.end(), [&](const auto& entry) {
                return entry.first.setting.key == declared.setting.key &&
                       entry.first.defaultValue == declared.defaultValue;
            });
            if (isMixed && known != all.end()) continue;
            (known != all.end() ? *known : all.emplace_back(declared, Words())).second.emplace_back(kind);
        }
    }
    return all;
}

std::string cell(const std::string& text) {
    return replaced(replaced(text, "\\|", "\\|"), "\n", "<br>");
}

std::string tableOf(const std::vector<Parameter>& parameters) {
    std::string table = "| Argument | Meaning |\n|---|---|\n";
    for (const Parameter& parameter : parameters)
        table += fmt::format("| `{}` | {} |\n", cell(formOf(parameter)), cell(parameter.help));
    return table;
}

std::string reference() {
    std::string page =
        "# Commands and settings\n\n"
        "`cmake --build build --target reference` writes this page from the declarations in the code.\n"
        "For `maquette open`, see [the workbench](workbench.md#the-timeline).\n\n## Every command\n\n" +
        tableOf(commonParameters());
    for (const Command& command : allCommands())
        page += fmt::format("\n## {}\n\n`{}`\n\n{}.\n\n{}", command.name, usageOf(command), command.help,
                            tableOf(command.parameters));
    page += "\n## Settings\n\n| Key | Default | Allowed | Projects | Meaning |\n|---|---|---|---|---|\n";
    for (const auto& [declared, kinds] : settingsOfAllKinds())
        page += fmt::format("| `{}` | {} | {} | {} | {} |\n", declared.setting.key, declared.defaultValue,
                            rangeOf(declared.setting), joined(kinds, ", "), cell(declared.setting.help));
    return page;
}

std::string manEntry(const std::string& term, const std::string& text) {
    const auto roff = [](const std::string& plain) {
        return "\\&" + replaced(replaced(plain, "-", "\\-"), "\n", "\n.br\n\\&");
    };
    return fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(term), roff(text));
}

std::string manual() {
    std::string page =
        ".TH MAQUETTE 1\n.SH NAME\nmaquette \\- turn photos, depth recordings and range scans into 3D "
        "models\n"
        ".SH SYNOPSIS\n.B maquette\n[open PROJECT]\n.br\n.B maquette\nCOMMAND ARGUMENT...\n.SH OPTIONS\n";
    for (const Parameter& parameter : commonParameters()) page += manEntry(formOf(parameter), parameter.help);
    page += ".SH COMMANDS\n";
    for (const Command& command : allCommands()) {
        page += fmt::format(".SS {}\n{}.\n", usageOf(command), command.help);
        for (const Parameter& parameter : command.parameters)
            page += manEntry(formOf(parameter), parameter.help);
    }
    page += ".SH SETTINGS\n";
    for (const auto& [declared, kinds] : settingsOfAllKinds())
        page += manEntry(declared.setting.key + '=' + declared.defaultValue, declared.setting.help);
    return page +
           ".SH EXIT STATUS\n0 done, 1 the job failed, 2 wrong usage or unusable input, 3 a doubtful verdict "
           "with \\-\\-strict, 130 interrupted.\n";
}

std::string completion() {
    Words names{"open"}, keys;
    std::string choices, options;
    for (const auto& [declared, kinds] : settingsOfAllKinds()) keys.push_back(declared.setting.key + '=');
    for (Command& command : allCommands()) {
        names.push_back(command.name);
        for (const Parameter& parameter : commonParameters()) command.parameters.push_back(parameter);
        Words own{"--help"};
        for (const Parameter& parameter : command.parameters) {
            if (isOption(parameter)) own.push_back(replaced(parameter.name, ",", " "));
            if (isOption(parameter) && !parameter.choices.empty())
                choices += fmt::format("    {}:{}:*) words='{}' ;;\n", command.name, parameter.name,
                                       joined(parameter.choices, " "));
        }
        options += fmt::format("    {}:*:-*) words='{}' ;;\n", command.name, joined(own, " "));
    }
    return fmt::format(R"(_maquette() {{
  local words=
  case ${{COMP_WORDS[1]}}:$3:$2 in
{}{}    *:--set:*) words='{}' && compopt -o nospace ;;
  esac
  [ "$COMP_CWORD" -gt 1 ] || words='{}'
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _maquette maquette
)",
                       choices, options, joined(keys, " "), joined(names, " "));
}

}  // namespace
}  // namespace maquette::cli

int main(int argc, char** argv) try {
    namespace cli = maquette::cli;
    maquette::require(argc == 3, "the arguments are reference|man|bash FILE");
    const std::string form = argv[1];
    maquette::writeFile(argv[2], form == "man"    ? cli::manual()
                                 : form == "bash" ? cli::completion()
                                                  : cli::reference());
} catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
}
