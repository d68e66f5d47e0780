#include "core/asset/charts.h"

#include <map>
#include <queue>

#include "core/base/parallel.h"
#include "core/mend/links.h"
#include "core/mend/parts.h"

namespace maquette::asset {
namespace {

constexpr int kGrowingRounds = 3, kStraighteningRounds = 3, kJoiningRounds = 12;
/// Two charts are joined only along this share of the shorter outline or more, so that they stay compact.
constexpr float kLeastSharedOutline = 0.18f;

/// What the faces of one half should have in common: a place, in radii of the whole, and a direction.
struct Trait {
    Vec3f place, normal;

    [[nodiscard]] float gapTo(const Trait& other) const {
        return squaredNorm(place - other.place) + squaredNorm(normal - other.normal);
    }
};

/// Splits connected faces in two by k-means, in which each half grows from a seed and so stays connected.
class Halving {
public:
    Halving(const Geometry& mesh, const std::vector<int>& faces, const std::vector<Vec3i>& neighbours)
        : neighbours_(neighbours), sides_(faces.size()) {
        for (const int face : faces) {
            Trait trait;
            for (int k = 0; k < 3; ++k) {
                trait.place +=
                    (mesh.positions[mesh.faces[face][k]] - mesh.positions[mesh.faces[faces[0]].x]) / 3;
                trait.normal += mesh.normals[mesh.faces[face][k]] / 6;
            }
            const Vec3f areaVector = mend::areaVectorOf(mesh.positions, mesh.faces[face]);
            trait.normal += normalized(areaVector) / 2;
            traits_.push_back(trait);
            areas_.push_back(norm(areaVector) + std::numeric_limits<float>::min());
        }
        const Vec3f centre = meanOf(0).place;
        double squares = 0;
        for (const Trait& trait : traits_) squares += squaredNorm(trait.place - centre);
        const float scale = squares > 0 ? float(std::sqrt(double(traits_.size()) / squares)) : 0;
        for (Trait& trait : traits_) trait.place = (trait.place - centre) * scale;
    }

    /// 0 or 1 for each face. Each side has one at least.
    [[nodiscard]] std::vector<int> sides() {
        const int first = farthestFrom(meanOf(0));
        std::array seeds{first, farthestFrom(traits_[first])};
        if (seeds[1] == first) seeds[1] = first == 0 ? 1 : 0;
        grow(seeds, {traits_[seeds[0]], traits_[seeds[1]]});
        for (int round = 0; round < kGrowingRounds; ++round) {
            const std::array means{meanOf(0), meanOf(1)};
            for (int face = 0; face < int(sides_.size()); ++face)
                if (const int side = sides_[face];
                    traits_[face].gapTo(means[side]) < traits_[seeds[side]].gapTo(means[side]))
                    seeds[side] = face;
            grow(seeds, means);
        }
        for (int round = 0; round < kStraighteningRounds; ++round) straighten(seeds);
        return sides_;
    }

private:
    [[nodiscard]] Trait meanOf(int side) const {
        Vec3d place, normal;
        double area = 0;
        for (std::size_t face = 0; face < sides_.size(); ++face) {
            if (sides_[face] != side) continue;
            place += traits_[face].place.as<double>() * areas_[face];
            normal += traits_[face].normal.as<double>() * areas_[face];
            area += areas_[face];
        }
        return {(place / area).as<float>(), (normal / area).as<float>()};
    }

    [[nodiscard]] int farthestFrom(const Trait& from) const {
        const auto gap = [&](const Trait& trait) { return trait.gapTo(from); };
        return int(std::ranges::max_element(traits_, {}, gap) - traits_.begin());
    }

    void grow(std::array<int, 2> seeds, const std::array<Trait, 2>& means) {
        std::ranges::fill(sides_, -1);
        std::priority_queue<std::pair<float, int>> offers;  // The last bit of the second is the side.
        for (const int side : {0, 1}) offers.emplace(HUGE_VALF, 2 * seeds[side] + side);
        while (!offers.empty()) {
            const int face = offers.top().second / 2, side = offers.top().second % 2;
            offers.pop();
            if (sides_[face] >= 0) continue;
            sides_[face] = side;
            for (int k = 0; k < 3; ++k)
                if (const int next = neighbours_[face][k]; next >= 0 && sides_[next] < 0)
                    offers.emplace(traits_[next].gapTo(means[1 - side]) - traits_[next].gapTo(means[side]),
                                   2 * next + side);
        }
        std::ranges::replace(sides_, -1, 0);
    }

    /// A face that sticks out into the other half goes over to it.
    void straighten(std::array<int, 2> seeds) {
        for (int face = 0; face < int(sides_.size()); ++face) {
            int others = 0;
            for (int k = 0; k < 3; ++k)
                others += int(neighbours_[face][k] >= 0 && sides_[neighbours_[face][k]] != sides_[face]);
            if (others >= 2 && face != seeds[0] && face != seeds[1]) sides_[face] = 1 - sides_[face];
        }
    }

    const std::vector<Vec3i>& neighbours_;
    std::vector<Trait> traits_;
    std::vector<double> areas_;
    std::vector<int> sides_;
};

/// The connected parts whose faces are on one side, each sorted. All but `faces` count places in `faces`.
std::vector<std::vector<int>> partsOf(const std::vector<int>& faces, const std::vector<Vec3i>& neighbours,
                                      std::vector<int> sides) {
    std::vector<std::vector<int>> parts;
    for (int first = 0; first < int(faces.size()); ++first) {
        const int side = std::exchange(sides[first], -1);
        if (side < 0) continue;
        std::vector<int>& part = parts.emplace_back(1, first);
        for (std::size_t done = 0; done < part.size(); ++done) {
            for (int k = 0; k < 3; ++k) {
                const int next = neighbours[part[done]][k];
                if (next < 0 || sides[next] != side) continue;
                sides[next] = -1;
                part.push_back(next);
            }
        }
        std::ranges::sort(part);
        for (int& face : part) face = faces[face];
    }
    return parts;
}

}  // namespace

ChartCutter::ChartCutter(const Geometry& mesh)
    : mesh_(mesh), neighbours_(mesh.faces.size(), {-1, -1, -1}), joinsLeft_(kJoiningRounds) {
    const mend::Links links(mesh.positions.size(), mesh.faces);
    Faces all(mesh.faces.size());
    for (int face = 0; face < int(all.size()); ++face) {
        all[face] = face;
        for (int k = 0; k < 3; ++k)
            for (const mend::Links::Corner& corner : links.around(mesh.faces[face][(k + 1) % 3]))
                if (corner.next == mesh.faces[face][k]) neighbours_[face][k] = corner.face;
    }
    uncut_ = partsOf(all, neighbours_, std::vector<int>(all.size()));
}

void ChartCutter::step() {
    uncut_.empty() ? join() : cut();
}

std::vector<int> ChartCutter::chartOfFaces() const {
    std::vector<int> owners(mesh_.faces.size(), -1);
    for (int chart = 0; chart < int(charts_.size()); ++chart)
        for (const int face : charts_[chart].faces) owners[face] = chart;
    return owners;
}

std::vector<ChartCutter::Faces> ChartCutter::halvesOf(const Faces& faces) const {
    std::vector<Vec3i> within(faces.size());
    for (std::size_t i = 0; i < faces.size(); ++i) {
        for (int k = 0; k < 3; ++k) {
            const int next = neighbours_[faces[i]][k];
            const auto found = std::ranges::lower_bound(faces, next);
            within[i][k] = found != faces.end() && *found == next ? int(found - faces.begin()) : -1;
        }
    }
    return partsOf(faces, within, Halving(mesh_, faces, within).sides());
}

void ChartCutter::cut() {
    std::vector<std::optional<FlatChart>> flat(uncut_.size());
    std::vector<std::vector<Faces>> halves(uncut_.size());
    parallelFor(uncut_.size(), [&](std::size_t part) {
        flat[part] = flattened(mesh_, uncut_[part]);
        if (!flat[part]) halves[part] = halvesOf(uncut_[part]);
    });
    uncut_.clear();
    for (std::size_t part = 0; part < flat.size(); ++part) {
        if (flat[part]) charts_.push_back(std::move(*flat[part]));
        std::ranges::move(halves[part], std::back_inserter(uncut_));
    }
}

void ChartCutter::join() {
    using Pair = std::pair<int, int>;
    const std::vector<int> owners = chartOfFaces();
    std::vector<float> outlines(charts_.size());
    std::map<Pair, float> shared;
    for (std::size_t face = 0; face < owners.size(); ++face) {
        for (int k = 0; k < 3; ++k) {
            const int other = neighbours_[face][k] < 0 ? -1 : owners[neighbours_[face][k]];
            if (other == owners[face]) continue;
            const Vec3i corners = mesh_.faces[face];
            const float length = norm(mesh_.positions[corners[k]] - mesh_.positions[corners[(k + 1) % 3]]);
            outlines[owners[face]] += length;
            if (other > owners[face]) shared[{owners[face], other}] += length;
        }
    }
    const auto nameOf = [this](Pair pair) {
        const Faces &a = charts_[pair.first].faces, &b = charts_[pair.second].faces;
        return std::array{std::size_t(a.front()), a.size(), std::size_t(b.front()), b.size()};
    };
    std::vector<std::pair<float, Pair>> offers;
    for (const auto& [pair, length] : shared)
        if (const float share = length / minOf(outlines[pair.first], outlines[pair.second]);
            share >= kLeastSharedOutline && !refused_.contains(nameOf(pair)))
            offers.emplace_back(-share, pair);
    std::ranges::sort(offers);
    std::vector<Pair> pairs;
    std::vector<bool> isTaken(charts_.size());
    for (const auto& [share, pair] : offers) {
        if (isTaken[pair.first] || isTaken[pair.second]) continue;
        isTaken[pair.first] = isTaken[pair.second] = true;
        pairs.push_back(pair);
    }

    std::vector<std::optional<FlatChart>> joined(pairs.size());
    parallelFor(pairs.size(), [&](std::size_t i) {
        Faces both;
        std::ranges::merge(charts_[pairs[i].first].faces, charts_[pairs[i].second].faces,
                           std::back_inserter(both));
        joined[i] = flattened(mesh_, std::move(both));
    });
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        if (!joined[i]) {
            refused_.insert(nameOf(pairs[i]));
            continue;
        }
        charts_[pairs[i].first] = std::move(*joined[i]);
        charts_[pairs[i].second] = {};
    }
    std::erase_if(charts_, [](const FlatChart& chart) { return chart.faces.empty(); });
    joinsLeft_ = pairs.empty() ? 0 : joinsLeft_ - 1;
}

}  // namespace maquette::asset
