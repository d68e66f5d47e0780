#pragma once

#include "core/project/project.h"

namespace maquette {

struct KeptSolve {
    std::string file, basis, photos, terms, matches;
    int era = 0;
};
std::vector<KeptSolve> keptSolvesOf(const Project& project);
void setKeptSolves(Project& project, const std::vector<KeptSolve>& solves);
inline constexpr const char* kKeptFolder = "kept-cameras";

}  // namespace maquette
