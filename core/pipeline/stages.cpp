#include "core/pipeline/stages.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/pipeline/stages/recording.h"
#include "core/pipeline/stages/scans.h"
#include "core/pipeline/stages/texture_stage.h"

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

}  // namespace

std::string rangeOf(const Setting& setting) {
    if (setting.type == SettingType::Integer || setting.type == SettingType::Real)
        return fmt::format("{:.10g} to {:.10g}", setting.minimum, setting.maximum);
    return setting.type == SettingType::Flag ? "true, false" : joined(setting.choices, ", ");
}

std::vector<Setting> QualityOptions::settings() {
    return {choiceSetting("quality", quality, {"draft", "normal", "high"},
                          "The longest side of the depth maps: 800, 1600 or 3200 pixels.")};
}

std::vector<DeclaredSetting> Stage::declaredSettings() const {
    std::vector<DeclaredSetting> all;
    for (const SettingSource source : settings)
        for (DeclaredSetting& declared : source()) all.push_back(std::move(declared));
    return all;
}

const std::vector<Stage>& stagesOf(const std::string& projectKind) {
    static const std::map<std::string, std::vector<Stage>> pipelines{
        {"photos",
         {featuresStage(), matchesStage(), camerasStage(), depthStage(), cloudStage(), meshStage(),
          refineStage(), textureStage()}},
        {"rgbd", {trackStage(), recordingCloudStage(), recordingMeshStage(), textureStage()}},
        {"scans", {alignStage(), scanCloudStage(), scanMeshStage()}},
    };
    if (const auto found = pipelines.find(projectKind); found != pipelines.end()) return found->second;
    throw Error({.code = "newer_project",
                 .subject = projectKind,
                 .cause = "this release does not know this kind of project",
                 .remedy = "Open it with a later release."});
}

int stageIndex(const std::string& projectKind, const std::string& name) {
    std::vector<std::string> names;
    for (const Stage& stage : stagesOf(projectKind)) {
        if (stage.name == name) return int(names.size());
        names.push_back(stage.name);
    }
    throw Error({.code = "unknown_stage",
                 .subject = name,
                 .cause = "there is no such stage",
                 .remedy = "Give one of " + joined(names, ", ") + "."});
}

std::vector<DeclaredSetting> allSettings(const std::string& projectKind, const SettingValues& values) {
    std::vector<DeclaredSetting> all;
    std::set<std::string> seen;
    for (const Stage& stage : stagesOf(projectKind)) {
        for (DeclaredSetting& declared : stage.declaredSettings()) {
            assign({declared.setting}, values);
            if (seen.insert(declared.setting.key).second) all.push_back(std::move(declared));
        }
    }
    return all;
}

SettingValues checkedSettings(const std::string& projectKind, const SettingValues& values) {
    const std::vector<DeclaredSetting> known = allSettings(projectKind, values);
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
