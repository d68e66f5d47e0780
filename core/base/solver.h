#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace maquette {

struct Snapshot;

/// How closely a step is followed. The result's bytes never depend on it.
enum class Watch {
    None,       ///< The solver may merge many steps into one, and leave out numbers that cost a transfer.
    Steps,      ///< One step, with its numbers.
    Snapshots,  ///< One step, with its numbers and a snapshot.
};

/// What one step did.
struct StepRecord {
    std::string phase;   ///< In snake_case, such as "cross_check".
    float progress = 0;  ///< The share of the solver's work that is done, from 0 to 1.
    int photo = -1;      ///< The photo that the step worked on, if any; set by whoever knows it.
    int otherPhoto = -1;
    std::vector<std::pair<std::string, double>> values;  ///< Numbers for the plots.
    std::shared_ptr<const Snapshot> snapshot;

    [[nodiscard]] double value(const std::string& name, double otherwise = 0) const {
        for (const auto& [key, number] : values)
            if (key == name) return number;
        return otherwise;
    }
};

/// An algorithm whose loop belongs to its caller. A step is short, since pausing and cancelling wait for it.
class Solver {
public:
    Solver() = default;
    Solver(const Solver&) = delete;
    Solver& operator=(const Solver&) = delete;
    virtual ~Solver() = default;

    [[nodiscard]] virtual bool finished() const = 0;
    /// Requires `!finished()`.
    virtual StepRecord step(Watch watch) = 0;

    void runToEnd() {
        while (!finished()) step(Watch::None);
    }
};

}  // namespace maquette
