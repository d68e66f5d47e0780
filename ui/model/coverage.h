#pragma once

#include "ui/session/session.h"

namespace maquette {

/// Counts how many photos see each vertex of a mesh, beside the window's thread.
class Coverage : public QObject {
public:
    /// `onReady` is called when the counts that were asked for are there.
    Coverage(Session& session, QObject* parent, std::function<void()> onReady)
        : QObject(parent), session_(session), onReady_(std::move(onReady)) {}

    /// Plain until then.
    [[nodiscard]] Paint paintOf(const DrawnGeometry& mesh);

private:
    Session& session_;
    std::function<void()> onReady_;
    ArrayRef positions_, counts_;
};

}  // namespace maquette
