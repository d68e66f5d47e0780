#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace maquette {

/// The name under which stages hand on one kind of result. Names are stored, so they never change.
struct PortName {
    const char* name = "";
    int format = 1;  ///< Raise it when the stored form changes; see `Archive::readsOlderThan`.
};

/// One result of the type `T`, which needs a `transfer`; see core/project/archive.h.
template <class T>
struct Port : PortName {};

/// A result for each of some photos.
template <class T>
struct PhotoPort : PortName {};

/// A capture's enabled inputs. No stage makes them; they have names and files, but no result.
inline constexpr PortName kInputs{"inputs"};

/// Places in `Workspace::photos()`. A result numbers its photos from 0 by a roster of its own, so it stays
/// the same when a photo that it does not hold is added or removed.
using Roster = std::vector<int>;

/// The photo that a result or a step has that number for; -1 if there is none.
[[nodiscard]] inline int photoIn(const Roster& roster, int number) {
    return number >= 0 && number < int(roster.size()) ? roster[number] : -1;
}

/// The reverse.
[[nodiscard]] inline int numberIn(const Roster& roster, int photo) {
    const auto found = std::find(roster.begin(), roster.end(), photo);
    return found == roster.end() ? -1 : int(found - roster.begin());
}

/// What a stage takes from one capture, or from the project as a whole.
struct Reads {
    std::vector<PortName> results;  ///< The stages that make them run first.
    std::vector<PortName> ifThere;  ///< Read only if another stage has asked for them.
    std::vector<PortName> filesOf;  ///< It opens the files and masks of these results' photos.

    friend Reads operator+(Reads a, const Reads& b) {
        for (const auto list : {&Reads::results, &Reads::ifThere, &Reads::filesOf})
            (a.*list).insert((a.*list).end(), (b.*list).begin(), (b.*list).end());
        return a;
    }
};

}  // namespace maquette
