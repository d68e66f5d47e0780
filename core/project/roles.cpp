#include "core/project/roles.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "core/base/error.h"
#include "core/base/text.h"

namespace maquette {
namespace {

namespace fs = std::filesystem;

struct Words {
    const char *name, *one, *many;
};
constexpr std::array<Words, std::size_t(Role::Other) + 1> kWords{{
    {"photo", "photo", "photos"},
    {"video", "video", "videos"},
    {"scan", "scan", "scans"},
    {"mask", "mask", "masks"},
    {"reduced", "reduced copy", "reduced copies"},
    {"band", "extra band", "extra bands"},
    {"depth", "depth image", "depth images"},
    {"confidence", "confidence image", "confidence images"},
    {"poses", "file of poses or lenses", "files of poses or lenses"},
    {"positions", "list of positions", "lists of positions"},
    {"control", "list of control points", "lists of control points"},
    {"model", "file of a model", "files of models"},
    {"export", "export of Maquette's", "exports of Maquette's"},
    {"other", "other file", "other files"},
}};

std::string countOf(Role role, std::size_t count) {
    const Words& words = kWords[std::size_t(role)];
    return fmt::format("{} {}", count, count == 1 ? words.one : words.many);
}

bool fits(std::string pattern, const FileRole& file) {
    while (pattern.size() > 1 && pattern.ends_with('/')) pattern.pop_back();
    const auto matches = [](const std::string& wanted, const std::string& text) {
        // A name may hold brackets of its own.
        return text == wanted || text.starts_with(wanted + '/') ||
               fnmatch(wanted.c_str(), text.c_str(), FNM_LEADING_DIR) == 0;
    };
    if (matches(pattern, file.name) || matches(pattern, file.path.filename())) return true;
    std::error_code error;
    const fs::path whole = fs::weakly_canonical(fs::current_path(error) / pattern, error);
    return !error && matches(whole, file.path);
}

}  // namespace

const char* nameOf(Role role) {
    return kWords[std::size_t(role)].name;
}

const std::vector<Role>& assignableRoles() {
    static const std::vector<Role> roles{Role::Photo,     Role::Video,   Role::Scan, Role::Mask,
                                         Role::Positions, Role::Control, Role::Other};
    return roles;
}

std::string RoleGroup::title() const {
    return countOf(files.front()->role, files.size());
}

std::vector<RoleGroup> groupsOf(const std::vector<FileRole>& files) {
    std::map<std::tuple<bool, Role, std::string>, RoleGroup> sorted;
    for (const FileRole& file : files) sorted[{!file.isUsed, file.role, file.reason}].files.push_back(&file);
    std::vector<RoleGroup> groups;
    for (auto& [key, group] : sorted) groups.push_back(std::move(group));
    return groups;
}

std::string summaryOf(const std::vector<FileRole>& files) {
    std::vector<std::string> sentences;
    for (const bool isUsed : {true, false}) {
        std::map<Role, std::size_t> counts;
        for (const FileRole& file : files)
            if (file.isUsed == isUsed) ++counts[file.role];
        std::vector<std::string> parts;
        for (const auto& [role, count] : counts) parts.push_back(countOf(role, count));
        if (!parts.empty())
            sentences.push_back((isUsed ? "Found " : "Passed over: ") + joined(parts, ", ") + '.');
    }
    return joined(sentences, " ");
}

RoleRules RoleRules::from(const std::vector<std::string>& words) {
    std::vector<std::string> names;
    for (const Role role : assignableRoles()) names.emplace_back(nameOf(role));
    RoleRules rules;
    for (const std::string& word : words) {
        const std::size_t equals = word.rfind('=');
        const auto name = std::ranges::find(names, word.substr(equals + 1));
        if (equals == 0 || equals == std::string::npos || name == names.end())
            throw Error({.code = "usage",
                         .subject = word,
                         .cause = "it is not PATTERN=ROLE",
                         .remedy = "Give one of the roles " + joined(names, ", ") + '.'});
        rules.patterns.emplace_back(word.substr(0, equals), assignableRoles()[name - names.begin()]);
    }
    return rules;
}

std::optional<Role> RoleRules::of(const FileRole& file) const {
    if (const auto given = files.find(file.path); given != files.end()) return given->second;
    for (auto rule = patterns.rbegin(); rule != patterns.rend(); ++rule)
        if (fits(rule->first, file)) return rule->second;
    return {};
}

void RoleRules::requireFit(const std::vector<FileRole>& all) const {
    for (const auto& rule : patterns)
        if (std::ranges::none_of(all, [&](const FileRole& file) { return fits(rule.first, file); }))
            throw Error(
                {.code = "usage",
                 .subject = rule.first,
                 .cause = "no file among the inputs fits this pattern",
                 .remedy = "Use a name that \"maquette check\" lists, in quotes if it has a * or a ?."});
}

}  // namespace maquette
