#include <set>

#include "core/io/geometry/table.h"

// The words of headings, in the larger languages of Europe.
namespace maquette::geometry_io::table {
namespace {

using Words = std::set<std::string>;

Words plainWords(std::string_view text) {
    Words words;
    for (const std::string_view word : wordsOf(text)) words.insert(plainName(word));
    return words;
}

/// The axis that a word for a direction means, or -1.
int axisOfWord(const std::string& plain) {
    static const Words kAxes[] = {
        plainWords("easting east eastings longitude lon long lng rechtswert rechts ost ostwert länge laenge "
                   "est este "
                   "leste longitud longitudine oost øst öst östlig itä itäinen wschód východ kelet"),
        plainWords("northing north northings latitude lat hochwert hoch nord nordwert breite norte latitud "
                   "latitudine "
                   "noord norr nordlig pohjoinen północ sever észak"),
        plainWords(
            "elevation elev height altitude alt level rl höhe hoehe hohe hauteur élévation altitud altura "
            "cota "
            "elevación elevacion elevação quota altezza altitudine hoogte høyde højde höjd korkeus wysokość "
            "rzędna výška magasság kote")};
    for (int axis = 0; axis < 3; ++axis)
        if (kAxes[axis].contains(plain)) return axis;
    return -1;
}

struct Meaning {
    Role role = kNoRole;
    int certainty = 0;  ///< Of two columns with one role, the more certain wins, and then the first.
};

Meaning meaningOf(std::string_view name) {
    static const Words kInitials[] = {plainWords("e o"), plainWords("n"), plainWords("h el")};
    // Surveyors in many countries have x to the north, and say so in brackets.
    const std::size_t bracket = name.find_first_of("([");
    const int inBrackets = bracket < name.size() ? axisOfWord(plainName(name.substr(bracket + 1))) : -1;
    if (roleOf(name) <= kY && inBrackets >= 0) return {Role(inBrackets), 3};
    if (roleOf(name) != kNoRole) return {roleOf(name), 3};
    std::string plain = plainName(name);
    if (axisOfWord(plain) >= 0) return {Role(axisOfWord(plain)), 2};
    for (const std::string_view part : {"coordinate", "koordinate", "coordonn?e", "coordenada", "coordinata",
                                        "koordinat", "coord", "koord", "point", "wert"})
        if (const std::size_t at = plain.find(part); at != std::string::npos) plain.erase(at, part.size());
    if (plain.size() == 1 && roleOf(plain) <= kZ) return {roleOf(plain), 2};
    for (int axis = 0; axis < 3; ++axis)
        if (kInitials[axis].contains(plain)) return {Role(axis), 1};
    return {};
}

}  // namespace

Columns columnsNamed(const Fields& names) {
    Columns columns;
    std::array<int, kNoRole + 1> certainties{};
    for (int column = 0; column < std::ssize(names); ++column) {
        const auto [role, certainty] = meaningOf(names[column]);
        // A first "N" may stand for the point's number, and a second for the north.
        const bool isSecondInitial = certainty == 1 && certainties[role] == 1 && columns[role] == 0;
        if (certainty <= certainties[role] && !isSecondInitial) continue;
        columns[role] = column;
        certainties[role] = certainty;
    }
    columns[kInvalid] = -1;
    return columns;
}

bool namesPoints(std::string_view name) {
    static const Words kNames = plainWords(
        "id fid index no nr num number n° p pt pn pid point pointid pointno pointnumber pointname name label "
        "punkt "
        "punktnummer punktnr pkt pnr nummer nom numéro punto nombre número numero nome ponto punt naam navn "
        "namn piste "
        "nazwa numer bod");
    return name.empty() || name == "#" || kNames.contains(plainName(name));
}

bool namesSummary(std::string_view label) {
    static const Words kNames = plainWords(
        "total totals grandtotal subtotal sum average mean summe gesamt gesamtsumme zwischensumme mittelwert "
        "durchschnitt somme moyenne totale somma suma soma promedio totaal gemiddelde summa totalt yhteensä "
        "razem celkem");
    return kNames.contains(plainName(label));
}

}  // namespace maquette::geometry_io::table
