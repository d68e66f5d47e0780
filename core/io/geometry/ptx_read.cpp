
#include "core/base/color.h"
#include "core/base/text.h"
#include "core/io/geometry/reading.h"

// Leica's PTX: scan after scan, each with its size, its pose, and a line for each ray.
namespace maquette::geometry_io {
namespace {

class PtxReader {
public:
    explicit PtxReader(const Source& source) : source_(source), rest_(source.bytes) {}

    Content read() {
        while (!trimmed(rest_).empty()) readScan();
        if (!hasColor_) content_.colors.clear();
        return std::move(content_);
    }

private:
    /// Into `numbers_`. Returns how many there are, or 0 at the end of the file.
    int takeNumbers() {
        int count = 0;
        while (count == 0 && !rest_.empty()) {
            std::string_view line = line_ = takeLine(rest_);
            for (std::string_view word = takeWord(line); !word.empty() && count < std::ssize(numbers_);
                 word = takeWord(line)) {
                const std::optional<double> number = parseReal(word);
                if (!number) source_.refuseLine(word, "holds something that is not a number");
                numbers_[count++] = *number;
            }
        }
        return count;
    }

    Vec3d takeHeaderLine(int wanted) {
        const int count = takeNumbers();
        if (count == 0) source_.refuseCutOff("in the header of a scan");
        if (count != wanted)
            source_.refuseLine(line_,
                               "does not have the " + counted(wanted, "number") + " of a scan's header");
        return {numbers_[0], numbers_[1], numbers_[2]};
    }

    std::size_t takeSize() {
        constexpr double kMostRays = 1e9;
        const double size = takeHeaderLine(1).x;
        if (!(size >= 0 && size <= kMostRays) || size != std::floor(size))
            source_.refuseLine(line_, "does not give the number of columns or rows");
        return std::size_t(size);
    }

    void readScan() {
        const std::size_t columns = takeSize(), rays = columns * takeSize();
        const Vec3d scanner = takeHeaderLine(3);
        for (int axis = 0; axis < 3; ++axis) takeHeaderLine(3);  // The matrix has the axes again.
        std::array<Vec3d, 4> pose;
        for (Vec3d& row : pose) row = takeHeaderLine(4);
        const Roles roles = Roles().set(kBlue).set(roleOf(PointRecords::kIntensity));
        VertexValues values{};
        for (std::size_t ray = 0; ray < rays; ++ray) {
            const int count = takeNumbers();
            if (count == 0) source_.refuseCutOff(ray, rays, "points of a scan");
            if (count != 3 && count != 4 && count < 7) source_.refuseLine(line_, "is not a point");
            if (numbers_[0] == 0 && numbers_[1] == 0 && numbers_[2] == 0) continue;  // It met nothing.
            const Vec3d point =
                pose[0] * numbers_[0] + pose[1] * numbers_[1] + pose[2] * numbers_[2] + pose[3];
            for (int axis = 0; axis < 3; ++axis) {
                values[kX + axis] = point[axis];
                values[kRed + axis] = count >= 7 ? numbers_[4 + axis] : plainGrey().r;
            }
            values[roleOf(PointRecords::kIntensity)] = count > 3 ? numbers_[3] : 0;
            hasColor_ = hasColor_ || count >= 7;
            content_.add(source_, values, roles);
        }
        // Some programs move the points themselves, and leave only the scanner's place to tell of it.
        content_.extras.stations.push_back(
            {pose[3] != Vec3d{} ? pose[3] : scanner, content_.positions.size()});
    }

    const Source& source_;
    std::string_view rest_, line_;
    std::array<double, 7> numbers_{};
    bool hasColor_ = false;
    Content content_{.wholeColors = true};
};

}  // namespace

Content readPtx(const Source& source) {
    return PtxReader(source).read();
}

}  // namespace maquette::geometry_io
