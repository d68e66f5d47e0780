#include "core/project/kept_solves.h"

#include <sstream>

namespace maquette {

std::vector<KeptSolve> keptSolvesOf(const Project& project) {
    std::vector<KeptSolve> all;
    std::istringstream in(project.settings.contains("kept") ? project.settings.at("kept") : "");
    for (KeptSolve s; in >> s.file >> s.basis >> s.photos >> s.terms >> s.matches >> s.era;) {
        s.basis.erase(0, 1), s.matches.erase(0, 1);
        all.push_back(s);
    }
    return all;
}
void setKeptSolves(Project& project, const std::vector<KeptSolve>& solves) {
    std::string text;
    for (const KeptSolve& s : solves)
        text += s.file + " _" + s.basis + ' ' + s.photos + ' ' + s.terms + " _" + s.matches + ' ' +
                std::to_string(s.era) + ' ';
    if (!text.empty()) project.settings["kept"] = text;
}

}  // namespace maquette
