#include <charconv>

#include "core/io/geometry/reading.h"

namespace maquette::geometry_io {
namespace {

class ObjReader {
public:
    explicit ObjReader(const Source& source) : source_(source), rest_(source.bytes) {}

    Content read() {
        while (!rest_.empty()) {
            takeStatement();
            if (words_.empty()) continue;
            if (words_[0] == "v") readVertex();
            if (words_[0] == "vn") normals_.push_back(triple(1).as<float>());
            if (words_[0] == "f") readFace();
        }
        if (!content_.colors.empty()) content_.colors.resize(content_.positions.size());
        assignNormals();
        return std::move(content_);
    }

private:
    /// A backslash at the end of a line continues it.
    void takeStatement() {
        words_.clear();
        for (bool continued = true; continued && !rest_.empty();) {
            std::string_view line = takeLine(rest_);
            line = line.substr(0, line.find('#'));
            continued =
                line.ends_with('\\') && (!words_.empty() || line.starts_with('v') || line.starts_with('f'));
            if (continued) line.remove_suffix(1);
            for (std::string_view word = takeWord(line); !word.empty(); word = takeWord(line))
                words_.push_back(word);
        }
    }

    [[nodiscard]] Vec3d triple(std::size_t first) const {
        if (words_.size() < first + 3) source_.refuseLine(words_.back(), "has fewer than three coordinates");
        Vec3d values;
        for (int axis = 0; axis < 3; ++axis) {
            const std::string_view word = words_[first + axis];
            // Like other readers, take the start of a number with a misplaced sign, such as "3.1+e2".
            std::optional<double> number = parseReal(word);
            if (!number) number = parseReal(word.substr(0, word.find_first_of("+-", 1)));
            if (!number) source_.refuseLine(word, "holds something that is not a number");
            values[axis] = *number;
        }
        return values;
    }

    void readVertex() {
        content_.positions.push_back(triple(1));
        if (words_.size() < 7) return;
        content_.colors.resize(content_.positions.size());
        content_.colors.back() = triple(4).as<float>();
    }

    /// Indices count from 1, or back from the last one so far.
    [[nodiscard]] std::int64_t indexOf(std::string_view word, std::size_t countSoFar) const {
        std::int64_t index = 0;
        const std::size_t sign = word.starts_with('+') ? 1 : 0;
        std::from_chars(word.data() + sign, word.data() + word.size(), index);
        if (index == 0) source_.refuseLine(word, "holds something that is not an index");
        return index > 0 ? index - 1 : index + std::int64_t(countSoFar);
    }

    void readFace() {
        if (words_.size() < 4 && rest_.empty() && !source_.bytes.ends_with('\n'))
            source_.refuseLine(words_.back(), "has fewer than three corners");
        for (std::size_t i = 1; i < words_.size(); ++i) {
            const std::string_view word = words_[i];
            content_.corners.push_back(indexOf(word, content_.positions.size()));
            const std::size_t slash = word.rfind('/');
            if (slash != word.find('/') && slash + 1 < word.size() && word.substr(slash) != "/0")
                uses_.emplace_back(content_.corners.back(), indexOf(word.substr(slash + 1), normals_.size()));
        }
        content_.endPolygon();
    }

    /// A vertex with several normals gets their mean.
    void assignNormals() {
        if (uses_.empty() && normals_.size() == content_.positions.size()) content_.normals = normals_;
        if (uses_.empty() || normals_.empty()) return;
        content_.normals.resize(content_.positions.size());
        for (const auto& [vertex, normal] : uses_)
            if (std::size_t(vertex) < content_.normals.size() && std::size_t(normal) < normals_.size())
                content_.normals[vertex] += normals_[normal];
        for (Vec3f& normal : content_.normals) normal = normalized(normal);
    }

    const Source& source_;
    std::string_view rest_;
    std::vector<std::string_view> words_;
    std::vector<Vec3f> normals_;
    std::vector<std::pair<std::int64_t, std::int64_t>> uses_;  ///< A vertex and a normal.
    Content content_;
};

}  // namespace

Content readObj(const Source& source) {
    return ObjReader(source).read();
}

}  // namespace maquette::geometry_io
