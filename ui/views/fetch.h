#pragma once

#include "ui/session/session.h"

namespace maquette {

/// A value that a view has computed or loaded by an urgent job. The last one stays until the next arrives,
/// and only one job is out at a time, so dragging a slider shows results as fast as they come.
template <class T>
class Fetch {
public:
    Fetch(Session& session, QObject& owner, std::string title)
        : session_(session), owner_(owner), title_(std::move(title)) {}

    /// Call it from `refresh`. The key names all that the value depends on; `work` captures it by value.
    void want(const std::string& key, std::function<T(JobControl&)> work) {
        if (key == asked_ || !session_.jobs().info(job_).ended()) return;
        asked_ = key;
        job_ = session_.submit({.title = title_, .urgent = true}, &owner_,
                               [this, key, work = std::move(work)](JobControl& control) -> Reply {
                                   return [this, key, value = std::make_shared<const T>(work(control))] {
                                       value_ = value;
                                       key_ = key;
                                       emit session_.loaded();
                                   };
                               });
    }

    /// The newest to have arrived, or null.
    [[nodiscard]] const std::shared_ptr<const T>& value() const { return value_; }
    /// Null unless it was made for this key.
    [[nodiscard]] std::shared_ptr<const T> valueFor(const std::string& key) const {
        return key == key_ ? value_ : nullptr;
    }

private:
    Session& session_;
    QObject& owner_;
    std::string title_, asked_, key_;
    JobId job_ = 0;
    std::shared_ptr<const T> value_;
};

}  // namespace maquette
