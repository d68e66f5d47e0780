#pragma once

#include <memory>

#include "core/base/setting.h"
#include "core/project/project.h"

namespace maquette {

/// The defaults of `Options`, with those of `values` that are its own in their place.
template <class Options>
[[nodiscard]] Options optionsFrom(const SettingValues& values) {
    Options options;
    assign(options.settings(), values);
    return options;
}

class StageContext;
class Workspace;
struct Shard;

/// A setting's declaration together with the options struct that it is bound to.
struct DeclaredSetting {
    Setting setting;
    std::string defaultValue;
};

/// The values that it allows, in words; empty for a text.
[[nodiscard]] std::string rangeOf(const Setting& setting);

/// Makes fresh declarations, each bound to a struct of its own.
using SettingSource = std::vector<DeclaredSetting> (*)();

template <class Options>
std::vector<DeclaredSetting> settingsOf() {
    const auto options = std::make_shared<Options>();
    std::vector<DeclaredSetting> declared;
    for (Setting& setting : options->settings()) {
        setting.get = [options, get = setting.get] { return get(); };
        declared.push_back({setting, setting.get()});
    }
    return declared;
}

/// `--quality`, for the stages that it affects.
struct QualityOptions {
    Quality quality = Quality::Normal;
    std::vector<Setting> settings();
};

/// One stage of a pipeline. Its result depends on what is named here, on the photos, and on the stages
/// before.
struct Stage {
    std::string name;
    int version =
        1;  ///< Raise it when a default or the stored form changes, or if earlier results are wrong.
    std::vector<SettingSource> settings;  ///< Such as `settingsOf<MatchOptions>`.
    std::vector<std::string> editKinds;
    float effort = 1;  ///< Its rough share of a run's time, for the progress bar.
    void (*run)(StageContext&) = nullptr;
    /// For a stage with units: computes what the shard can, and says whether all are then stored. It flushes
    /// the store before it looks, so that of shards that end together at least one sees them all.
    bool (*share)(StageContext&, Shard) = nullptr;
    /// The most rounds of shards that `share` can need.
    int (*rounds)(const Workspace&) = [](const Workspace&) { return 1; };

    [[nodiscard]] std::vector<DeclaredSetting> declaredSettings() const;
};

/// In the order in which they run. Throws for a kind of project that this release does not know.
[[nodiscard]] const std::vector<Stage>& stagesOf(const std::string& projectKind);
/// Throws the Error `unknown_stage`.
[[nodiscard]] int stageIndex(const std::string& projectKind, const std::string& name);

/// Every setting of the stages, once each, holding its value under `values`.
[[nodiscard]] std::vector<DeclaredSetting> allSettings(const std::string& projectKind,
                                                       const SettingValues& values = {});
/// The values in their saved spelling. Throws `unknown_setting` or `bad_setting`.
[[nodiscard]] SettingValues checkedSettings(const std::string& projectKind, const SettingValues& values);
/// Sets those of `settings` that `values` names.
void assign(const std::vector<Setting>& settings, const SettingValues& values);

// One file each in stages/.
[[nodiscard]] Stage featuresStage();
[[nodiscard]] Stage matchesStage();
[[nodiscard]] Stage camerasStage();
[[nodiscard]] Stage depthStage();
[[nodiscard]] Stage cloudStage();
[[nodiscard]] Stage meshStage();
[[nodiscard]] Stage refineStage();

}  // namespace maquette
