#pragma once

#include "core/pipeline/run.h"

namespace maquette {

/// The piece of a stage's work that one solver does.
struct Unit {
    int photo = -1, otherPhoto = -1;
    float progressFrom = 0, progressTo = 1;  ///< Its span of the stage's progress.

    /// The `index`th of `count` equal pieces.
    static Unit nth(int index, int count, int photo = -1) {
        return {photo, -1, float(index) / float(count), float(index + 1) / float(count)};
    }
};

/// All that a stage's `run` may use. Call it from the stage's own thread. A stage reads:
///
///     const auto model = context.input<SparseModel>("cameras");
///     ThingSolver solver(context.backend(), *model, context.options<ThingOptions>());
///     context.drive(solver);
///     context.output(solver.takeResult());
///
/// One with a result for each photo asks `find(unitKey()...)` first, else computes and `save`s it, and then
/// names it with `outputFor`.
class StageContext {
public:
    /// The stage's share of the whole run's progress.
    struct ProgressSpan {
        float from = 0, to = 1;
    };
    StageContext(const Workspace& workspace, int stageIndex, const RunRequest& request, JobControl& control,
                 ProgressSpan span);

    [[nodiscard]] Backend& backend() const { return workspace_.store().backend(); }
    [[nodiscard]] const Workspace& workspace() const { return workspace_; }
    [[nodiscard]] const std::vector<Photo>& photos() const { return workspace_.photos(); }
    [[nodiscard]] std::vector<const Edit*> edits() const { return workspace_.editsFor(stage_); }
    /// Whether steps are followed one by one. Bytes must not depend on it, but batching may.
    [[nodiscard]] bool isReplay() const { return everyStep_; }

    /// The project's values, in a struct that the stage has declared.
    template <class Options>
    [[nodiscard]] Options options() const {
        return optionsFrom<Options>(settings_);
    }
    [[nodiscard]] Quality quality() const { return options<QualityOptions>().quality; }

    /// An earlier stage's result, or its part for one photo; null if there is none for that photo.
    template <class T>
    [[nodiscard]] std::shared_ptr<const T> input(const std::string& stageName, int photo = -1) const {
        return workspace_.result<T>(stageName, photo);
    }
    /// Covers the stage's version, settings and branch. Add all else that the unit depends on.
    [[nodiscard]] Key unitKey() const { return workspace_.ownKey(stage_); }
    /// Stands for the whole recipe up to this stage, its edits included, in keys.
    [[nodiscard]] const std::string& recipeKey() const { return status_.key; }
    /// Stands for the contents of all earlier stages' results, in keys.
    [[nodiscard]] const std::string& inputDigest() const { return manifest_.madeFrom; }

    /// A unit's result from earlier, or null.
    template <class T>
    [[nodiscard]] std::shared_ptr<const T> find(const Key& key) {
        const std::string name = key.name();
        if (const auto own = saved_.find(name); own != saved_.end() && own->second)
            return std::static_pointer_cast<const T>(own->second);
        if (everyStep_ && !saved_.contains(name)) return nullptr;
        std::shared_ptr<const T> value = workspace_.store().get<T>(name);
        exact_ = exact_ && (!value || saved_.contains(name));
        return value;
    }
    /// Stores a unit's result, beside the computation. `T` needs a `transfer`; see core/project/archive.h.
    template <class T>
    std::shared_ptr<const T> save(const Key& key, T value) {
        const auto shared = std::make_shared<const T>(std::move(value));
        if (!scratch_) workspace_.store().put(key.name(), shared);
        saved_[key.name()] = scratch_ ? shared : nullptr;
        return shared;
    }
    /// Makes a saved or found unit the stage's result for a photo, or for the whole with -1.
    void outputFor(int photo, const Key& key) { manifest_.parts.push_back({photo, key.name()}); }
    /// Saves the stage's result as a whole.
    template <class T>
    void output(T value) {
        const Key key = unitKey().add(recipeKey()).add(inputDigest());
        save(key, std::move(value));
        outputFor(-1, key);
    }

    /// Steps the solver to its end; pausing, cancelling, progress, recording and branches happen here.
    template <class AnySolver>
    void drive(AnySolver& solver, const Unit& unit = {}) {
        if constexpr (requires { solver.options().settings(); })
            driveSolver(solver, unit, [&] { return solver.options().settings(); });
        else
            driveSolver(solver, unit, {});
    }
    /// For long work outside a solver: the job may be parked or cancelled here.
    void checkpoint(float progress);

    void warn(Warning warning) { manifest_.warnings.push_back(std::move(warning)); }
    /// `reason` is one or two sentences, with the remedy. The first stage to leave a photo out is shown.
    void leaveOut(int photo, std::string reason) { manifest_.leftOut.emplace_back(photo, std::move(reason)); }
    /// A number for the stage's summary, named in snake_case, such as "points".
    void note(std::string name, double value) { manifest_.figures.emplace_back(std::move(name), value); }

    /// For the runner: waits for the parts' checksums.
    [[nodiscard]] Manifest takeManifest();
    /// Time spent parked.
    [[nodiscard]] double secondsParked() const { return secondsParked_; }

private:
    using LiveSettings = std::function<std::vector<Setting>()>;
    void driveSolver(Solver& solver, const Unit& unit, const LiveSettings& liveSettings);
    [[nodiscard]] Watch watchFor(const Unit& unit) const;
    void followBranch(const LiveSettings& liveSettings);

    const Workspace& workspace_;
    const StageStatus& status_;
    const Stage& stage_;
    const RunRequest& request_;
    JobControl& control_;
    ProgressSpan span_;
    const Branch* branch_;
    bool isTarget_;   ///< This is the stage `until`.
    bool everyStep_;  ///< No unit comes from the cache and no steps merge, so that they can be counted.
    bool scratch_;    ///< A replay of a finished stage: nothing is stored.
    bool exact_ = true;
    SettingValues settings_;
    std::map<std::string, std::shared_ptr<const void>> saved_;  ///< Holds the values only if `scratch_`.
    Manifest manifest_;
    int stepCount_ = 0;
    double secondsParked_ = 0;
};

}  // namespace maquette
