#pragma once

#include <array>

#include "core/pipeline/edits/seen_frame.h"

// Each edit has a type, a function that checks its arguments and gives its saved form for `Project::apply`,
// and its words on the command line. Positions are in the model frame (frames.h). Make edits inside
// `updateProject`.
namespace maquette {

/// Also the largest factor by which a model may be scaled, up or down. The square of one still fits a float.
inline constexpr double kLargestCoordinate = 1e12;

/// The arguments of an edit on the command line. What cannot be parsed throws the Error `usage`.
struct EditWords : std::vector<std::string> {
    /// Exactly `count` numbers, or with a count of 0 any even number of them.
    [[nodiscard]] std::vector<double> numbers(std::size_t index, std::size_t count) const;
    [[nodiscard]] double number(std::size_t index) const { return numbers(index, 1).front(); }
    [[nodiscard]] Vec2d pixel(std::size_t index) const;
    [[nodiscard]] Vec3d point(std::size_t index) const;
    /// The first three rows of a matrix of four columns.
    [[nodiscard]] std::pair<Mat3d, Vec3d> matrix(std::size_t index, std::size_t rows) const;
    /// Three or more pairs of points, from `first` to the end.
    [[nodiscard]] std::array<std::vector<Vec3d>, 2> pointPairs(std::size_t first) const;
};

/// One of the things that "maquette edit" does.
struct EditAction {
    static constexpr std::size_t kAnyNumber = 1'000'000;

    const char* name;
    const char* usage;
    std::size_t fewestWords, mostWords;
    /// The workspace is that of the project before the change.
    void (*perform)(Project&, const Workspace&, const EditWords&);
};
using EditActions = std::vector<EditAction>;

/// In the order of the help text.
[[nodiscard]] EditActions editActions();

[[noreturn]] void refuseWords(const std::string& subject, const std::string& cause,
                              const std::string& remedy);
/// Throws the Error `bad_edit` unless the condition holds.
void checkEdit(bool condition, const std::string& subject, const std::string& cause,
               const std::string& remedy);
/// Throws `bad_edit` for a position that single precision cannot work with.
void requireInRange(std::initializer_list<Vec3d> points, const char* editKind);
/// Throws `bad_edit` if the points lie on a line.
void requireTriangle(const std::vector<Vec3d>& points, const char* editKind);

}  // namespace maquette
