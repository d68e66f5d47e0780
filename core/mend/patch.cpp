#include "core/mend/patch.h"

#include <set>
#include <unordered_map>

#include "core/mend/links.h"
#include "core/mend/select.h"

namespace maquette::mend {
namespace {

using IsJoined = std::function<bool(int, int)>;

/// A large hole gets larger faces rather than more than about this many, since it has no detail to show.
constexpr float kMostFaces = 5000;
/// A round cuts a face in three, so these are enough for that many.
constexpr int kMostRounds = 10;
constexpr int kRelaxations = 30, kMostFlipPasses = 30;

/// Cuts off one corner of the rim after another: the shortest cut first, of those that stay inside the hole
/// as it is seen along its normal.
void clipEars(Patch& patch, const IsJoined& isJoined) {
    const std::vector<Vec3f>& p = patch.positions;
    const int count = int(p.size());
    std::vector<int> before(count), after(count);
    Vec3f normal;
    for (int i = 0; i < count; ++i) {
        after[i] = (i + 1) % count;
        before[after[i]] = i;
        normal += cross(p[i] - p[0], p[after[i]] - p[0]);
    }
    normal = normalized(normal);
    const auto turn = [&](int a, int b, int c) { return dot(normal, cross(p[b] - p[a], p[c] - p[a])); };
    enum Fault { None, Crosses, Outside, Doubles };
    const auto faultOf = [&](int a, int b, int c) {
        constexpr float kLeastSine = 1e-3f;
        if (isJoined(a, c)) return Doubles;
        if (turn(a, b, c) <= kLeastSine * norm(p[b] - p[a]) * norm(p[c] - p[b])) return Outside;
        const float onTheCut = -kLeastSine * squaredNorm(p[c] - p[a]);
        for (int other = after[c]; other != a; other = after[other])
            if (turn(c, a, other) >= onTheCut && turn(a, b, other) >= 0 && turn(b, c, other) >= 0)
                return Crosses;
        return None;
    };
    std::vector<std::tuple<Fault, float, int>> ranks(count);
    std::set<std::tuple<Fault, float, int>> queue;
    const auto rank = [&](int i) {
        ranks[i] = {faultOf(before[i], i, after[i]), squaredNorm(p[after[i]] - p[before[i]]), i};
        queue.insert(ranks[i]);
    };
    for (int i = 0; i < count; ++i) rank(i);
    while (queue.size() >= 3) {
        const int ear = std::get<2>(queue.extract(queue.begin()).value());
        patch.faces.push_back({before[ear], ear, after[ear]});
        after[before[ear]] = after[ear];
        before[after[ear]] = before[ear];
        for (const int neighbour : {before[ear], after[ear]}) {
            queue.erase(ranks[neighbour]);
            rank(neighbour);
        }
    }
}

/// Turns each inner edge whose opposite angles add up to more than a half turn (Delaunay's rule).
void flipEdges(Patch& patch, int rimCount, const IsJoined& isJoined) {
    const auto keyOf = [](int from, int to) { return std::uint64_t(from) << 32 | std::uint32_t(to); };
    std::unordered_map<std::uint64_t, int> faceAlong;
    const auto setFace = [&](int index, Vec3i face) {
        patch.faces[index] = face;
        for (int k = 0; k < 3; ++k) faceAlong[keyOf(face[k], face[(k + 1) % 3])] = index;
    };
    const auto cosine = [&](int at, int a, int b) {
        const std::vector<Vec3f>& p = patch.positions;
        return dot(normalized(p[a] - p[at]), normalized(p[b] - p[at]));
    };
    const auto flip = [&](int index, int k) {
        constexpr float kWorthIt = -1e-3f;
        const Vec3i face = patch.faces[index];
        const int a = face[k], b = face[(k + 1) % 3], c = face[(k + 2) % 3];
        const auto twin = a < b ? faceAlong.find(keyOf(b, a)) : faceAlong.end();
        if (twin == faceAlong.end()) return false;
        const int other = twin->second;
        const int d = patch.faces[other].x + patch.faces[other].y + patch.faces[other].z - a - b;
        if (cosine(c, a, b) + cosine(d, a, b) > kWorthIt || c == d || faceAlong.contains(keyOf(c, d)) ||
            faceAlong.contains(keyOf(d, c)) || (maxOf(c, d) < rimCount && isJoined(c, d)))
            return false;
        faceAlong.erase(twin);
        faceAlong.erase(keyOf(a, b));
        setFace(index, {a, d, c});
        setFace(other, {b, c, d});
        return true;
    };
    for (int index = 0; index < int(patch.faces.size()); ++index) setFace(index, patch.faces[index]);
    bool hasFlipped = true;
    for (int pass = 0; pass < kMostFlipPasses && std::exchange(hasFlipped, false); ++pass)
        for (int index = 0; index < int(patch.faces.size()); ++index)
            for (int k = 0; k < 3; ++k) hasFlipped |= flip(index, k);
}

bool splitLargeFaces(Patch& patch, float largest) {
    const std::size_t count = patch.faces.size();
    for (std::size_t index = 0; index < count; ++index) {
        const Vec3i face = patch.faces[index];
        if (!(norm(areaVectorOf(patch.positions, face)) / 2 > largest)) continue;
        const int centre = int(patch.positions.size());
        for (std::vector<Vec3f>* values : {&patch.positions, &patch.colors})
            values->push_back(((*values)[face.x] + (*values)[face.y] + (*values)[face.z]) / 3);
        patch.faces[index] = {face.x, face.y, centre};
        patch.faces.push_back({face.y, face.z, centre});
        patch.faces.push_back({face.z, face.x, centre});
    }
    return patch.faces.size() > count;
}

}  // namespace

void relax(std::vector<Vec3f>& values, const Links& links, int rimCount) {
    for (int pass = 0; pass < kRelaxations; ++pass)
        for (int vertex = rimCount; vertex < int(values.size()); ++vertex) {
            Vec3f pull;
            for (const Links::Corner& corner : links.around(vertex))
                pull += values[corner.next] - values[vertex];
            values[vertex] += pull / float(links.around(vertex).size());
        }
}

void span(Patch& patch, const IsJoined& isJoined) {
    const int rimCount = int(patch.positions.size());
    float edge = 0, area = 0;
    for (int i = 0; i < rimCount; ++i)
        edge += norm(patch.positions[(i + 1) % rimCount] - patch.positions[i]) / float(rimCount);
    clipEars(patch, isJoined);
    flipEdges(patch, rimCount, isJoined);
    for (const Vec3i face : patch.faces) area += norm(areaVectorOf(patch.positions, face)) / 2;
    const float largest = maxOf(edge * edge, 2 * area / kMostFaces);
    for (int round = 0; round < kMostRounds && splitLargeFaces(patch, largest); ++round) {
        flipEdges(patch, rimCount, isJoined);
        const Links links(patch.positions.size(), patch.faces);
        relax(patch.positions, links, rimCount);
        relax(patch.colors, links, rimCount);
    }
}

}  // namespace maquette::mend
