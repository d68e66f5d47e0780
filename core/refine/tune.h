#pragma once
#include <cstdlib>
inline float tune(const char* name, float value) {
    const char* text = std::getenv(name);
    return text != nullptr ? float(std::atof(text)) : value;
}
