#include "core/base/setting.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/base/text.h"

namespace maquette {
namespace {

[[noreturn]] void refuse(const char* key, const std::string& value, const std::string& allowed) {
    throw Error({.code = "bad_setting",
                 .subject = key,
                 .cause = fmt::format("\"{}\" is not allowed", value),
                 .remedy = fmt::format("Give {}.", allowed)});
}

template <class T>
Setting numberSetting(const char* key, T& field, double minimum, double maximum, const char* help) {
    constexpr bool kWhole = std::is_integral_v<T>;
    const auto set = [=, &field](const std::string& text) {
        const std::optional<double> number = parseNumber(text);
        if (!number || *number < minimum || *number > maximum || (kWhole && *number != std::floor(*number)))
            refuse(key, text,
                   fmt::format("a {} from {} to {}", kWhole ? "whole number" : "number", minimum, maximum));
        field = static_cast<T>(*number);
    };
    return {.key = key,
            .help = help,
            .type = kWhole ? SettingType::Integer : SettingType::Real,
            .minimum = minimum,
            .maximum = maximum,
            .get = [&field] { return fmt::format("{}", field); },
            .set = set};
}

}  // namespace

Setting flagSetting(const char* key, bool& field, const char* help) {
    const auto set = [key, &field](const std::string& text) {
        const std::string word = lowerCase(trimmed(text));
        const bool yes = word == "true" || word == "yes" || word == "on" || word == "1";
        if (!yes && word != "false" && word != "no" && word != "off" && word != "0")
            refuse(key, text, "true or false");
        field = yes;
    };
    return {.key = key,
            .help = help,
            .type = SettingType::Flag,
            .get = [&field] { return field ? "true" : "false"; },
            .set = set};
}

Setting integerSetting(const char* key, int& field, int minimum, int maximum, const char* help) {
    return numberSetting(key, field, minimum, maximum, help);
}

Setting realSetting(const char* key, float& field, double minimum, double maximum, const char* help) {
    return numberSetting(key, field, minimum, maximum, help);
}

Setting realSetting(const char* key, double& field, double minimum, double maximum, const char* help) {
    return numberSetting(key, field, minimum, maximum, help);
}

Setting numbersSetting(const char* key, std::vector<double>& field, int count, const char* help) {
    const auto get = [&field] {
        std::vector<std::string> words;
        for (const double number : field) words.push_back(fmt::format("{}", number));
        return joined(words, ",");
    };
    const auto set = [key, count, &field](const std::string& text) {
        if (trimmed(text).empty()) return field.clear();
        const auto numbers = parseNumbers(text);
        if (!numbers || int(numbers->size()) != count)
            refuse(key, text, fmt::format("{} numbers between commas, or nothing", count));
        field = *numbers;
    };
    return {.key = key, .help = help, .type = SettingType::Text, .get = get, .set = set};
}

Setting indexSetting(const char* key, std::vector<std::string> choices, std::function<int()> get,
                     std::function<void(int)> set, const char* help) {
    Setting setting{.key = key, .help = help, .type = SettingType::Choice, .choices = std::move(choices)};
    setting.get = [names = setting.choices, index = std::move(get)] { return names.at(index()); };
    setting.set = [key, names = setting.choices, assign = std::move(set)](const std::string& text) {
        const auto found = std::find(names.begin(), names.end(), lowerCase(trimmed(text)));
        if (found == names.end()) refuse(key, text, "one of " + joined(names, ", "));
        assign(int(found - names.begin()));
    };
    return setting;
}

void validate(const std::vector<Setting>& settings) {
    for (const Setting& setting : settings) setting.set(setting.get());
}

}  // namespace maquette
