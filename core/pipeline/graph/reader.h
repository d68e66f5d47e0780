#pragma once

#include "core/pipeline/graph/graph.h"
#include "core/pipeline/graph/manifest.h"
#include "core/project/result_store.h"

namespace maquette {

class Workspace;

/// The finished results of a project, or of one of its captures. A stage's reader refuses what the stage has
/// not declared. Any other gives the last stage's result for each port, or nothing until that stage is done.
class Reader {
public:
    /// `consumer` is the reading stage, or `kNone`. Stages from `end` on are passed over.
    Reader(const Workspace& workspace, int capture, int consumer, int end)
        : workspace_(&workspace), capture_(capture), consumer_(consumer), end_(end) {}

    [[nodiscard]] Backend& backend() const { return store().backend(); }

    /// Null if there is none. Throws `damaged_result`.
    template <class T>
    [[nodiscard]] std::shared_ptr<const T> read(const Port<T>& port) const {
        return load<T>(fileOf(port, {}));
    }
    /// `photo` is an element of a roster. One that is cut into views is there once for each.
    template <class T>
    [[nodiscard]] std::shared_ptr<const T> read(const PhotoPort<T>& port, int photo, int view = 0) const {
        return load<T>(fileOf(port, photo, view));
    }
    /// The photos that the result counts; empty if there is no result.
    [[nodiscard]] const Roster& rosterOf(const PortName& port) const;
    [[nodiscard]] std::vector<std::string> namesOf(const Roster& roster) const;
    [[nodiscard]] std::vector<std::string> contentsOf(const Roster& roster) const;
    /// The same photos, with the way to their files.
    [[nodiscard]] std::vector<Photo> filesOf(const PortName& port) const;

    /// One for each of the project's captures.
    [[nodiscard]] std::vector<Reader> captures() const;
    /// These require the reader of a capture.
    [[nodiscard]] const Capture& capture() const;
    [[nodiscard]] const CaptureKind& kind() const { return *capture().kind; }

protected:
    [[nodiscard]] ResultStore& store() const;

private:
    struct Stored {
        std::string name;  ///< Empty for none.
        int format = 1;
    };
    [[nodiscard]] Link linkTo(const PortName& port) const;
    [[nodiscard]] Stored fileOf(const PortName& port, std::optional<int> photo, int view = 0) const;
    [[noreturn]] void refuseDamaged(const std::string& name) const;

    template <class T>
    [[nodiscard]] std::shared_ptr<const T> load(const Stored& file) const {
        if (file.name.empty()) return nullptr;
        std::shared_ptr<const T> value = store().get<T>(file.name, ResultStore::Retain::Keep, file.format);
        if (!value) refuseDamaged(file.name);
        return value;
    }

    const Workspace* workspace_;
    int capture_, consumer_, end_;
};

}  // namespace maquette
