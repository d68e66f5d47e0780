#pragma once

#include <memory>

#include "core/base/setting.h"
#include "core/project/project.h"

namespace maquette {

/// Sets those of `settings` that `values` names.
void assign(const std::vector<Setting>& settings, const SettingValues& values);

/// The defaults of `Options`, with those of `values` that are its own in their place.
template <class Options>
[[nodiscard]] Options optionsFrom(const SettingValues& values) {
    Options options;
    assign(options.settings(), values);
    return options;
}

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

/// Every setting of the project's stages, once each, holding the project's value.
[[nodiscard]] std::vector<DeclaredSetting> allSettings(const Project& project);
/// From "KEY=VALUE" words. Throws the Error `usage`.
[[nodiscard]] SettingValues settingsIn(const std::vector<std::string>& words);
/// The values in their saved spelling. Throws `unknown_setting` or `bad_setting`.
[[nodiscard]] SettingValues checkedSettings(const Project& project, const SettingValues& values);

}  // namespace maquette
