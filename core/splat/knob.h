#pragma once
#include <map>
#include <string>
namespace maquette::splat {
inline thread_local std::map<std::string, float, std::less<>> knobs;
inline float knob(std::string_view name, float otherwise) {
    const auto found = knobs.find(name);
    return found == knobs.end() ? otherwise : found->second;
}
}
