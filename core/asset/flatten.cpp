#include "core/asset/flatten.h"

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <array>
#include <complex>

namespace maquette::asset {
namespace {

using Point = std::complex<double>;
using Corners = std::array<Point, 3>;

/// More would make a step long, and are cut without a try.
constexpr std::size_t kMostFaces = 6000;
/// The length of the mean normal, which is 0.5 for a hemisphere. A chart that is more closed is not tried.
constexpr double kLeastOpenness = 0.25;
/// The root mean square of the lengths on the surface for a unit step in the chart, and the worst anywhere.
constexpr double kMeanStretch = 1.06, kWorstStretch = 2;
/// A face is at least this share of its longest edge high, so that one without area has a shape too.
constexpr double kThinnest = 1e-3;

double crossOf(Point a, Point b) {
    return a.real() * b.imag() - a.imag() * b.real();
}

double areaOf(const Corners& face) {
    return crossOf(face[1] - face[0], face[2] - face[0]) / 2;
}

/// In its own plane, with the longest edge along x.
Corners shapeOf(const Geometry& mesh, int face) {
    const auto corner = [&](int k) { return mesh.positions[mesh.faces[face][k % 3]].as<double>(); };
    int first = 0;
    for (int k = 1; k < 3; ++k)
        if (squaredNorm(corner(k + 1) - corner(k)) > squaredNorm(corner(first + 1) - corner(first)))
            first = k;
    const Vec3d base = corner(first + 1) - corner(first), side = corner(first + 2) - corner(first);
    const double length = maxOf(norm(base), 1e-30);
    Corners shape;
    shape[(first + 1) % 3] = length;
    shape[(first + 2) % 3] = {dot(side, base) / length,
                              maxOf(norm(cross(base, side)) / length, kThinnest * length)};
    return shape;
}

bool isOpen(const Geometry& mesh, const std::vector<int>& faces) {
    Vec3d sum;
    double area = 0;
    for (const int face : faces) {
        const auto corner = [&](int k) { return mesh.positions[mesh.faces[face][k]].as<double>(); };
        const Vec3d normal = cross(corner(1) - corner(0), corner(2) - corner(0));
        sum += normal;
        area += norm(normal);
    }
    return norm(sum) > kLeastOpenness * area;
}

/// The faces with vertices of their own.
struct Patch {
    std::vector<Vec3d> positions;
    std::vector<Vec3i> faces;
    std::vector<Corners> shapes;

    Patch(const Geometry& mesh, const std::vector<int>& chosen) {
        std::vector<int> vertices;
        for (const int face : chosen)
            for (int k = 0; k < 3; ++k) vertices.push_back(mesh.faces[face][k]);
        std::ranges::sort(vertices);
        vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
        for (const int vertex : vertices) positions.push_back(mesh.positions[vertex].as<double>());
        for (const int face : chosen) {
            Vec3i& own = faces.emplace_back();
            for (int k = 0; k < 3; ++k)
                own[k] = int(std::ranges::lower_bound(vertices, mesh.faces[face][k]) - vertices.begin());
            shapes.push_back(shapeOf(mesh, face));
        }
    }

    [[nodiscard]] int farthestFrom(int vertex) const {
        const auto gap = [&](Vec3d position) { return squaredNorm(position - positions[vertex]); };
        return int(std::ranges::max_element(positions, {}, gap) - positions.begin());
    }
};

/// Least squares conformal maps (Lévy et al., SIGGRAPH 2002), with two vertices held. Empty if it fails.
std::vector<Point> conformalMap(const Patch& patch) {
    const int count = int(patch.positions.size());
    const int atZero = patch.farthestFrom(0), atOne = patch.farthestFrom(atZero);
    std::vector<Eigen::Triplet<Point>> entries{{atZero, atZero, 1}, {atOne, atOne, 1}};
    Eigen::VectorXcd right = Eigen::VectorXcd::Zero(count);
    right[atOne] = 1;
    for (std::size_t face = 0; face < patch.faces.size(); ++face) {
        const Corners& shape = patch.shapes[face];
        const auto opposite = [&](int k) { return shape[(k + 2) % 3] - shape[(k + 1) % 3]; };
        for (int i = 0; i < 3; ++i) {
            for (int j = 0; j < 3; ++j) {
                const int row = patch.faces[face][i], column = patch.faces[face][j];
                if (row == atZero || row == atOne || column == atZero) continue;
                const Point entry = std::conj(opposite(i)) * opposite(j) / areaOf(shape);
                if (column == atOne)
                    right[row] -= entry;
                else if (row >= column)
                    entries.emplace_back(row, column, row == column ? entry.real() : entry);
            }
        }
    }
    Eigen::SparseMatrix<Point> matrix(count, count);
    matrix.setFromTriplets(entries.begin(), entries.end());
    const Eigen::SimplicialLDLT<Eigen::SparseMatrix<Point>> factors(matrix);
    if (factors.info() != Eigen::Success) return {};
    const Eigen::VectorXcd solution = factors.solve(right);
    return {solution.begin(), solution.end()};
}

Corners cornersOf(const std::vector<Point>& places, Vec3i face) {
    return {places[face.x], places[face.y], places[face.z]};
}

/// Gives the map the surface's area. False if a face is turned over, or stretched too far.
bool scaleToSurface(const Patch& patch, std::vector<Point>& places) {
    double area = 0, flatArea = 0, stretch = 0;
    for (std::size_t face = 0; face < patch.faces.size(); ++face) {
        area += areaOf(patch.shapes[face]);
        flatArea += areaOf(cornersOf(places, patch.faces[face]));
    }
    if (!(flatArea > 0)) return false;
    for (Point& place : places) place *= std::sqrt(area / flatArea);
    for (std::size_t face = 0; face < patch.faces.size(); ++face) {
        const Corners &shape = patch.shapes[face], flat = cornersOf(places, patch.faces[face]);
        // The face is mapped by z -> a z + b conj(z), which stretches by |a| + |b| and |a| - |b|.
        const Point p = shape[1] - shape[0], q = shape[2] - shape[0], u = flat[1] - flat[0],
                    v = flat[2] - flat[0];
        const double whole = 4 * areaOf(shape);
        const double a = std::sqrt(std::norm(u * std::conj(q) - v * std::conj(p))) / whole;
        const double b = std::sqrt(std::norm(p * v - q * u)) / whole;
        if (!(a - b > 1 / kWorstStretch && a + b < kWorstStretch)) return false;
        stretch += areaOf(shape) * (1 / square(a + b) + 1 / square(a - b)) / 2;
    }
    return stretch <= square(kMeanStretch) * area;
}

/// Where no face is turned over, faces can overlap only if the outline crosses itself.
bool crossesItself(const Patch& patch, const std::vector<Point>& places) {
    using Edge = std::pair<int, int>;
    std::vector<Edge> edges, outline;
    for (const Vec3i face : patch.faces)
        for (int k = 0; k < 3; ++k) edges.emplace_back(face[k], face[(k + 1) % 3]);
    std::ranges::sort(edges);
    if (std::ranges::adjacent_find(edges) != edges.end()) return true;  // Two faces on one side of an edge.
    for (const auto& [from, to] : edges)
        if (!std::ranges::binary_search(edges, Edge(to, from)))
            outline.push_back(places[from].real() <= places[to].real() ? Edge(from, to) : Edge(to, from));
    std::ranges::sort(outline, {}, [&](Edge edge) { return places[edge.first].real(); });
    const auto parts = [&](Edge line, Edge other) {
        const Point from = places[line.first], along = places[line.second] - from;
        return crossOf(along, places[other.first] - from) * crossOf(along, places[other.second] - from) < 0;
    };
    for (auto one = outline.begin(); one != outline.end(); ++one) {
        for (auto other = one + 1;
             other != outline.end() && places[other->first].real() <= places[one->second].real(); ++other) {
            const bool meet = one->first == other->first || one->first == other->second ||
                              one->second == other->first || one->second == other->second;
            if (!meet && parts(*one, *other) && parts(*other, *one)) return true;
        }
    }
    return false;
}

void addCorners(FlatChart& chart, const Corners& corners) {
    for (const Point corner : corners) chart.corners.push_back({float(corner.real()), float(corner.imag())});
}

}  // namespace

std::optional<FlatChart> flattened(const Geometry& mesh, std::vector<int> faces) {
    FlatChart chart{std::move(faces)};
    if (chart.faces.size() == 1) {
        addCorners(chart, shapeOf(mesh, chart.faces.front()));
        return chart;
    }
    if (chart.faces.size() > kMostFaces || !isOpen(mesh, chart.faces)) return {};
    const Patch patch(mesh, chart.faces);
    std::vector<Point> places = conformalMap(patch);
    if (places.empty() || !scaleToSurface(patch, places) || crossesItself(patch, places)) return {};
    for (const Vec3i face : patch.faces) addCorners(chart, cornersOf(places, face));
    return chart;
}

}  // namespace maquette::asset
