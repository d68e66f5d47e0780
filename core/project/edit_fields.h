#pragma once

#include <optional>

#include "core/project/project.h"

namespace maquette {

/// Turns an edit into its saved form, or back. One function serves both directions:
///
///     struct Nudge {
///         static constexpr const char* kKind = "nudge";
///         std::string photo;
///         Vec2d shift;
///         void fields(EditFields& field) { field(photo, shift); }
///     };
///
/// A string is the name of an input. A vector or an optional takes what is left, so it comes last.
class EditFields {
public:
    /// For writing.
    explicit EditFields(const char* kind) : edit_{.kind = kind} {}
    /// For reading. The fields throw the Error `damaged_project` if it holds too little.
    explicit EditFields(const Edit& saved) : saved_(&saved) {}

    template <class... T>
    void operator()(T&... values) {
        (item(values), ...);
    }
    /// A text that is not the name of an input.
    void text(const char* key, std::string& value);
    /// A 3×4 matrix.
    void matrix(Mat3d& left, Vec3d& lastColumn);

    [[nodiscard]] Edit takeEdit() { return std::move(edit_); }

private:
    void item(double& number);
    void item(std::string& inputName);
    void item(Anchoring& anchoring);
    void item(Vec2d& point) { (*this)(point.x, point.y); }
    void item(Vec3d& point) { (*this)(point.x, point.y, point.z); }
    void item(Rigid3d& pose) { matrix(pose.rotation, pose.translation); }
    template <class T>
    void item(T& part) {
        part.fields(*this);
    }
    template <class T>
    void item(std::optional<T>& part) {
        if (hasMore()) part.emplace();
        if (part) item(*part);
    }
    template <class T>
    void item(std::vector<T>& parts) {
        for (T& part : parts) item(part);
        while (hasMore()) item(parts.emplace_back());
    }
    [[nodiscard]] bool hasMore() const { return saved_ != nullptr && numbersRead_ < saved_->numbers.size(); }
    void expect(bool condition) const;

    Edit edit_;
    const Edit* saved_ = nullptr;
    std::size_t numbersRead_ = 0, namesRead_ = 0;
};

/// For `Project::apply`.
template <class T>
[[nodiscard]] Edit savedForm(T edit) {
    EditFields fields(T::kKind);
    edit.fields(fields);
    return fields.takeEdit();
}

/// Nothing if the edit is of another kind.
template <class T>
[[nodiscard]] std::optional<T> editAs(const Edit& saved) {
    if (saved.kind != T::kKind) return {};
    T edit;
    EditFields fields(saved);
    edit.fields(fields);
    return edit;
}

/// The saved edits of a type that are in force, oldest first. If the type has `kReplacesEarlier` that is only
/// the last, or none if that one is empty.
template <class T>
[[nodiscard]] std::vector<const Edit*> savedEdits(const Project& project) {
    std::vector<const Edit*> edits = project.editsOf({T::kKind});
    std::erase_if(edits, [](const Edit* edit) { return !edit->lapsed.empty(); });
    if constexpr (requires { T::kReplacesEarlier; })
        if (!edits.empty()) edits.erase(edits.begin(), edits.end() - (edits.back()->numbers.empty() ? 0 : 1));
    return edits;
}

template <class T>
[[nodiscard]] std::vector<T> editsOf(const Project& project) {
    std::vector<T> edits;
    for (const Edit* saved : savedEdits<T>(project)) edits.push_back(*editAs<T>(*saved));
    return edits;
}

}  // namespace maquette
