#pragma once

#include <algorithm>
#include <climits>

#include "core/base/finding.h"
#include "core/pipeline/graph/keys.h"
#include "core/pipeline/graph/stored_units.h"
#include "core/pipeline/photos/photo_service.h"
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

struct KeptCameras;

/// Thrown out of `StageContext::awaitShards`, to leave a stage to the other shards.
struct AwaitsShards : std::exception {};

/// All that a stage's `run` may use. Call it from the stage's own thread. A stage reads:
///
///     ThingSolver solver(context.backend(), *context.read(kMesh), context.options<ThingOptions>());
///     context.drive(solver);
///     context.write(kThing, solver.takeResult());
///
/// One with units asks `find` for each first, and else computes and `save`s it.
class StageContext : public Reader {
public:
    /// What the stages of one run share.
    struct Run {
        const RunRequest& request;
        JobControl& control;
        PhotoService& photos;
        float progressFrom = 0, progressTo = 1;  ///< The stage's share of the whole.
    };
    StageContext(const Workspace& workspace, int stageIndex, const Run& run);

    /// The project's values, in a struct that the stage has declared.
    template <class Options>
    [[nodiscard]] Options options() const {
        requireDeclared(std::ranges::count(stage_.settings, &settingsOf<Options>) > 0);
        return optionsFrom<Options>(settings_);
    }
    [[nodiscard]] Quality quality() const { return options<QualityOptions>().quality; }
    template <class T>
    [[nodiscard]] bool obeys() const {
        return std::ranges::count(stage_.edits, &savedEdits<T>) > 0;
    }
    template <class T>
    [[nodiscard]] std::vector<T> edits() const {
        requireDeclared(obeys<T>());
        return editsOf<T>(workspace_.project());
    }
    [[nodiscard]] const Input& supplied() const;
    /// The cameras that the recipe keeps from before its photos changed; see kept_cameras.h.
    [[nodiscard]] std::optional<KeptCameras> keptCameras(const Roster& roster) const;
    [[nodiscard]] PhotoService& photoService() const { return run_.photos; }

    /// For a unit that is made from one photo's file alone.
    [[nodiscard]] Key keyOf(const Photo& photo) const { return Key(keys_.own).add(photo.hash); }
    /// For any other unit; add what tells it from the stage's others.
    [[nodiscard]] Key key() const { return keys_.whole; }
    /// For a unit that the stage's edits do not touch.
    [[nodiscard]] Key keyBeforeEdits() const { return keys_.beforeEdits; }

    /// A unit's result from earlier, or null.
    template <class T>
    [[nodiscard]] std::shared_ptr<const T> find(const Key& key) {
        const std::string name = key.name();
        if (const auto own = saved_.find(name); own != saved_.end() && own->second)
            return std::static_pointer_cast<const T>(own->second);
        if (everyStep_ && !saved_.contains(name)) return nullptr;
        // Units are stored by this release alone, so their format is the newest.
        std::shared_ptr<const T> value = store().get<T>(name, ResultStore::Retain::Keep, INT_MAX);
        exact_ = exact_ && (!value || saved_.contains(name));
        return value;
    }
    /// Whether `find` is likely to give it. It loads nothing.
    [[nodiscard]] bool has(const Key& key);
    /// What the stage had made when cameras were last kept, or null. It may spare work, but change no byte.
    [[nodiscard]] std::shared_ptr<const Manifest> earlierResult() const;
    /// One of that result's files, or null.
    template <class T>
    [[nodiscard]] std::shared_ptr<const T> findEarlier(const Manifest::File& file) const {
        if (store().checksumOf(file.name) != file.checksum) return nullptr;
        return store().get<T>(file.name, ResultStore::Retain::Forget, INT_MAX);
    }
    /// Stores a unit's result, beside the computation. `T` needs a `transfer`; see core/project/archive.h.
    /// One that only this stage reads is `Passing`, and ends with `discard`.
    template <class T>
    std::shared_ptr<const T> save(const Key& key, T value,
                                  ResultStore::Retain retain = ResultStore::Retain::Keep) {
        const auto shared = std::make_shared<const T>(std::move(value));
        if (!scratch_) store().put(key.name(), shared, retain);
        saved_[key.name()] = scratch_ ? shared : nullptr;
        return shared;
    }
    void discard(const std::vector<Key>& units);
    /// For work that comes back to each result many times, and needs little memory besides.
    [[nodiscard]] std::shared_ptr<const void> keepMoreResults() const { return store().keepMore(); }
    /// As `save`, for one of more units than memory holds: it is forgotten once it is written.
    template <class T>
    void stow(const Key& key, T value) {
        if (!scratch_)
            store().put(key.name(), std::make_shared<const T>(std::move(value)), ResultStore::Retain::Forget);
    }
    /// The files of a result that the stage reads, to load one at a time.
    [[nodiscard]] StoredUnits unitsOf(const PortName& port) const;
    /// Their names and checksums.
    [[nodiscard]] const Manifest::Output& outputOf(const PortName& port) const;
    /// Keeps a unit for the next run, though no later stage sees it.
    void keep(const Key& unit) { manifest_.spares.push_back({unit.name()}); }

    /// `roster` holds the photos that the value numbers.
    template <class T>
    void write(const Port<T>& port, std::type_identity_t<T> value, const Roster& roster = {}) {
        const Key unit = key().add(port.name);
        save(unit, std::move(value));
        writeUnits(port, {unit}, roster);
    }
    /// Makes units that were saved or found the result: one, or one for each photo of the roster.
    void writeUnits(const PortName& port, const std::vector<Key>& units, const Roster& roster = {});
    /// Hands on the result that the stage has read, as it is.
    void passOn(const PortName& port);

    /// Says which photos the numbers in units, steps and `leaveOut` stand for.
    void workOn(const Roster& roster);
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

    /// All of the work, unless this process is one of several shards.
    [[nodiscard]] Shard shard() const { return shard_; }
    /// Those of the units that are this shard's.
    [[nodiscard]] std::vector<int> ownShare(const std::vector<int>& units) const;
    /// In a shard, ends the stage unless all these units are stored. It flushes the store before it looks, so
    /// that of shards that end together at least one sees them all.
    void awaitShards(const std::vector<Key>& units);

    void warn(Warning warning) { manifest_.warnings.push_back(std::move(warning)); }
    /// One that has failed makes the verdict doubtful.
    void audit(const Finding& finding);
    /// `reason` is one or two sentences, with the remedy. The first stage to leave a photo out is shown.
    void leaveOut(int photo, std::string reason) { leaveOut(manifest_.photos.at(photo), std::move(reason)); }
    void leaveOut(const std::string& name, std::string reason) {
        manifest_.leftOut.emplace_back(name, std::move(reason));
    }
    /// Notes that the photo's file could not be reached, so that the result lasts only while that is so.
    void goOnWithout(int photo) { manifest_.unreached.push_back(manifest_.photos.at(photo)); }
    /// A number for the stage's summary, named in snake_case, such as "points".
    void note(std::string name, double value) { manifest_.figures.emplace_back(std::move(name), value); }

    /// For the runner: waits for the checksums.
    [[nodiscard]] Manifest takeManifest();
    /// Time spent parked.
    [[nodiscard]] double secondsParked() const { return secondsParked_; }

private:
    using LiveSettings = std::function<std::vector<Setting>()>;
    static void requireDeclared(bool isDeclared);
    void driveSolver(Solver& solver, const Unit& unit, const LiveSettings& liveSettings);
    [[nodiscard]] Watch watchFor(const Unit& unit) const;
    void followBranch(const LiveSettings& liveSettings);

    const Workspace& workspace_;
    const Node& node_;
    const Stage& stage_;
    Run run_;
    StageKeys keys_;
    std::optional<std::vector<BranchChange>> branch_;
    bool isTarget_;   ///< The request names this stage.
    bool everyStep_;  ///< No unit comes from the cache and no steps merge, so that they can be counted.
    bool scratch_;    ///< A replay of a finished stage: nothing is stored.
    bool exact_ = true;
    Shard shard_;
    SettingValues settings_;
    Roster roster_;
    std::map<std::string, std::shared_ptr<const void>> saved_;  ///< Holds the values only if `scratch_`.
    Manifest manifest_;
    double secondsParked_ = 0;
};

}  // namespace maquette
