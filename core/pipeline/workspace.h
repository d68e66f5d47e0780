#pragma once

#include "core/base/error.h"
#include "core/pipeline/photos.h"
#include "core/pipeline/stages.h"
#include "core/project/hash.h"
#include "core/project/result_store.h"

namespace maquette {

enum class StageState { Pending, Running, Done, Stale, Skipped, Failed };
[[nodiscard]] const char* nameOf(StageState state);

/// What a finished stage leaves in the store, under the hash of its recipe.
struct Manifest {
    struct Part {
        int photo = -1;  ///< -1 for the stage's result as a whole.
        std::string name, checksum;
    };
    std::vector<Part> parts;
    std::string madeFrom;  ///< The digest of the stage before.
    std::string digest;    ///< Of the parts and `madeFrom`.
    std::string backend;
    double seconds = 0;
    std::vector<Warning> warnings;
    std::vector<std::pair<int, std::string>> leftOut;     ///< Photos, and why.
    std::vector<std::pair<std::string, double>> figures;  ///< Such as the number of points.
};
void transfer(Archive& archive, Manifest& manifest);

/// Says that a stage is being computed, or why it failed.
struct Attempt {
    std::string process;
    std::string errorCode, errorMessage;
};
void transfer(Archive& archive, Attempt& attempt);

struct StageStatus {
    const Stage* stage = nullptr;
    StageState state = StageState::Pending;
    std::string key;                           ///< Names the stage's recipe, those before it included.
    std::shared_ptr<const Manifest> manifest;  ///< Set if it is done.
    bool computedNow = false;                  ///< By the run that this workspace comes from.
    std::string errorCode, errorMessage;       ///< Set if it failed.
};

struct InputStatus {
    std::string name;
    bool used = true;
    std::string reason;  ///< Why it is not used, and what to do about it.
    int photo = -1;      ///< Its index in `photos()`, if it takes part.
};

/// One recipe and the results that match it. A value: after an edit or a run, make a new one.
class Workspace {
public:
    Workspace(Project project, std::shared_ptr<ResultStore> store,
              ResultStore::Check check = ResultStore::Check::Header);

    [[nodiscard]] const Project& project() const { return project_; }
    [[nodiscard]] ResultStore& store() const { return *store_; }
    /// The enabled inputs, without copies.
    [[nodiscard]] const std::vector<Photo>& photos() const { return photos_; }
    [[nodiscard]] const std::vector<StageStatus>& stages() const { return stages_; }
    [[nodiscard]] const StageStatus& stage(const std::string& name) const;
    [[nodiscard]] std::vector<InputStatus> inputs() const;
    [[nodiscard]] std::vector<Warning> warnings() const;

    /// A stage's result, or its part for one photo. Null unless the stage is done and has that part. Throws
    /// `damaged_result`. features: `Features` for each photo; matches: `std::vector<PhotoPair>`; cameras:
    /// `SparseModel`; depth: see stages/depth_stage.cpp; cloud: `DeviceCloud`; mesh: `DeviceMesh`.
    template <class T>
    [[nodiscard]] std::shared_ptr<const T> result(const std::string& stageName, int photo = -1) const {
        const Manifest::Part* part = findPart(stageName, photo);
        if (part == nullptr) return nullptr;
        std::shared_ptr<const T> value = store_->get<T>(part->name);
        if (!value) refuseDamaged(*part);
        return value;
    }

    /// The stage's name, version, settings and branch.
    [[nodiscard]] Key ownKey(const Stage& stage) const;
    /// The edits in force that the stage obeys; of the crops, only the last.
    [[nodiscard]] std::vector<const Edit*> editsFor(const Stage& stage) const;
    /// Takes in a stage that has just been computed.
    void finish(int index, std::shared_ptr<const Manifest> manifest);

private:
    void choosePhotos();
    void survey(std::size_t first, ResultStore::Check check);
    [[nodiscard]] const Manifest::Part* findPart(const std::string& stageName, int photo) const;
    [[noreturn]] void refuseDamaged(const Manifest::Part& part) const;

    Project project_;
    std::shared_ptr<ResultStore> store_;
    std::vector<Photo> photos_;
    std::vector<InputStatus> inputs_;
    std::vector<Warning> inputWarnings_;
    std::vector<StageStatus> stages_;
};

// What follows a stage's key in the names of its files.
inline constexpr const char* kManifestSuffix = ".stage";
inline constexpr const char* kAttemptSuffix = ".attempt";
inline constexpr const char* kStepsSuffix = ".steps";

}  // namespace maquette
