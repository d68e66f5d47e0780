#include "core/pipeline/graph/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/pipeline/graph/graph.h"

namespace maquette {
namespace {

int editDistance(const std::string& a, const std::string& b) {
    std::vector<int> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        int diagonal = row[0]++;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const int best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
            diagonal = row[j];
            row[j] = best;
        }
    }
    return row.back();
}

[[noreturn]] void refuseKey(const std::string& key, const std::vector<DeclaredSetting>& known) {
    const auto distance = [&](const DeclaredSetting& declared) {
        return editDistance(key, declared.setting.key);
    };
    const auto nearest = std::min_element(
        known.begin(), known.end(), [&](const auto& a, const auto& b) { return distance(a) < distance(b); });
    const bool close = nearest != known.end() && distance(*nearest) <= 4;
    throw Error({.code = "unknown_setting",
                 .subject = key,
                 .cause = "there is no such setting",
                 .remedy = (close ? "Did you mean " + nearest->setting.key + "? " : "") +
                           "\"maquette set PROJECT\" lists them all."});
}

std::vector<DeclaredSetting> declaredWith(const Project& project, const SettingValues& values) {
    std::vector<DeclaredSetting> all;
    std::set<std::string> seen;
    for (const Node& node : stagesOf(project).nodes) {
        for (DeclaredSetting& declared : node.stage.declaredSettings()) {
            assign({declared.setting}, values);
            if (seen.insert(declared.setting.key).second) all.push_back(std::move(declared));
        }
    }
    return all;
}

}  // namespace

std::string rangeOf(const Setting& setting) {
    if (setting.type == SettingType::Integer || setting.type == SettingType::Real)
        return fmt::format("{:.10g} to {:.10g}", setting.minimum, setting.maximum);
    return setting.type == SettingType::Flag ? "true, false" : joined(setting.choices, ", ");
}

std::vector<Setting> QualityOptions::settings() {
    return {choiceSetting("quality", quality, {"draft", "normal", "high"},
                          "Depth maps of 800, 1600 or 3200 pixels. For a recording each step halves the "
                          "voxels; for scans draft doubles the cells.")};
}

std::vector<DeclaredSetting> allSettings(const Project& project) {
    return declaredWith(project, project.settings);
}

SettingValues settingsIn(const std::vector<std::string>& words) {
    SettingValues values;
    for (const std::string& word : words) {
        const std::size_t equals = word.find('=');
        if (equals == std::string::npos)
            throw Error({.code = "usage",
                         .subject = word,
                         .cause = "a setting needs a value",
                         .remedy = "Write it as KEY=VALUE."});
        values[std::string(trimmed(word.substr(0, equals)))] = word.substr(equals + 1);
    }
    return values;
}

SettingValues checkedSettings(const Project& project, const SettingValues& values) {
    const std::vector<DeclaredSetting> known = declaredWith(project, values);
    SettingValues checked;
    for (const auto& [setting, defaultValue] : known)
        if (values.contains(setting.key)) checked[setting.key] = setting.get();
    for (const auto& [key, value] : values)
        if (!checked.contains(key)) refuseKey(key, known);
    return checked;
}

void assign(const std::vector<Setting>& settings, const SettingValues& values) {
    for (const Setting& setting : settings)
        if (const auto value = values.find(setting.key); value != values.end()) setting.set(value->second);
}

}  // namespace maquette
