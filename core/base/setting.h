#pragma once

#include <functional>
#include <string>
#include <vector>

namespace maquette {

enum class SettingType { Flag, Integer, Real, Choice, Text };

/// Declares one setting and binds it to a field of an options struct, whose initial value is the default.
/// The command line, the window and the reference page are all made from these. An options struct offers
/// `std::vector<Setting> settings()`; the bindings are valid while the struct stays where it is.
struct Setting {
    std::string key;   ///< "stage.name", in snake_case. Released keys never change.
    std::string help;  ///< One sentence.
    SettingType type = SettingType::Text;
    double minimum = 0, maximum = 0;
    std::vector<std::string> choices;
    /// The field's value, in the one spelling that is saved and hashed.
    std::function<std::string()> get;
    /// Throws an Error that names the key, the value and what is allowed.
    std::function<void(const std::string&)> set;
};

[[nodiscard]] Setting flagSetting(const char* key, bool& field, const char* help);
[[nodiscard]] Setting integerSetting(const char* key, int& field, int minimum, int maximum, const char* help);
[[nodiscard]] Setting realSetting(const char* key, float& field, double minimum, double maximum,
                                  const char* help);
[[nodiscard]] Setting realSetting(const char* key, double& field, double minimum, double maximum,
                                  const char* help);
/// Either empty or exactly `count` numbers between commas.
[[nodiscard]] Setting numbersSetting(const char* key, std::vector<double>& field, int count,
                                     const char* help);
[[nodiscard]] Setting indexSetting(const char* key, std::vector<std::string> choices,
                                   std::function<int()> get, std::function<void(int)> set, const char* help);

/// `choices` names the enumerators in their order, from 0.
template <class Enum>
[[nodiscard]] Setting choiceSetting(const char* key, Enum& field, std::vector<std::string> choices,
                                    const char* help) {
    return indexSetting(
        key, std::move(choices), [&field] { return static_cast<int>(field); },
        [&field](int index) { field = static_cast<Enum>(index); }, help);
}

/// Throws for the first field that is out of its range.
void validate(const std::vector<Setting>& settings);

/// The value of `--quality`.
enum class Quality { Draft, Normal, High };

}  // namespace maquette
