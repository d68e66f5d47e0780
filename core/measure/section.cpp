#include "core/measure/section.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace maquette::measure {
namespace {

using Edge = std::pair<int, int>;  ///< With the lower vertex first.
using Line = std::vector<Vec2d>;

/// Adds the parts of the line that lie between u = 0 and u = `width`.
void addWithin(const Line& line, double width, std::vector<Line>& lines) {
    bool goesOn = false;
    for (std::size_t i = 1; i < line.size(); ++i) {
        const Vec2d a = line[i - 1], b = line[i];
        if (maxOf(a.x, b.x) < 0 || minOf(a.x, b.x) > width) continue;
        const auto held = [&](Vec2d end) {
            const double u = clampTo(end.x, 0.0, width);
            return u == end.x ? end : a + (b - a) * ((u - a.x) / (b.x - a.x));
        };
        if (!goesOn) lines.push_back({held(a)});
        if (held(b) != lines.back().back()) lines.back().push_back(held(b));
        goesOn = b.x >= 0 && b.x <= width;
    }
}

/// In an upright cut, v is a height and so counts from the user's zero.
double liftOf(const Section& section, Vec3d origin) {
    return section.up == Vec3d{0, 0, 1} && section.start.z == 0 ? origin.z : 0;
}

}  // namespace

double Section::length() const {
    double sum = 0;
    for (const Line& line : lines)
        for (std::size_t i = 1; i < line.size(); ++i) sum += norm(line[i] - line[i - 1]);
    return sum;
}

Section sectionOf(const Geometry& mesh, const std::vector<Vec3d>& points) {
    const bool isUpright = points.size() == 2;
    Section section{points[0], points[1] - points[0], {0, 0, 1}};
    if (isUpright) section.start.z = section.along.z = 0;
    const double width = norm(section.along);
    section.along = section.along / width;
    if (!isUpright)
        section.up = normalized(cross(cross(section.along, points[2] - points[0]), section.along));
    const Vec3d normal = cross(section.along, section.up);
    const auto at = [&](int vertex) { return mesh.positions[vertex].as<double>() - section.start; };

    std::map<Edge, Edge> next;
    std::set<Edge> entered;
    for (const Vec3i face : mesh.faces) {
        Edge ends[2];
        for (int corner = 0; corner < 3; ++corner) {
            const int from = face[corner], to = face[(corner + 1) % 3];
            if (const bool isAhead = dot(at(from), normal) > 0; isAhead != (dot(at(to), normal) > 0))
                ends[isAhead ? 0 : 1] = std::minmax(from, to);
        }
        if (ends[0] == ends[1]) continue;
        next[ends[0]] = ends[1];
        entered.insert(ends[1]);
    }
    const auto crossing = [&](Edge edge) {
        const Vec3d a = at(edge.first), b = at(edge.second);
        const Vec3d point = a + (b - a) * (dot(a, normal) / dot(a - b, normal));
        return Vec2d{dot(point, section.along), dot(point, section.up)};
    };
    const auto follow = [&](Edge edge) {
        Line line{crossing(edge)};
        while (const auto step = next.extract(edge)) line.push_back(crossing(edge = step.mapped()));
        if (line.front().x > line.back().x) std::ranges::reverse(line);
        isUpright ? addWithin(line, width, section.lines) : section.lines.push_back(line);
    };
    // Open lines first, from their starts; what is left are loops.
    for (const auto& [from, to] : std::map(next))
        if (!entered.contains(from)) follow(from);
    while (!next.empty()) follow(next.begin()->first);
    std::erase_if(section.lines, [](const Line& line) { return line.size() < 2; });
    std::ranges::stable_sort(section.lines, {}, [](const Line& line) { return line.front().x; });
    return section;
}

std::string sectionCsv(const Section& section, Vec3d origin) {
    std::string text = "line,along,up,x,y,z\n";
    for (std::size_t line = 0; line < section.lines.size(); ++line)
        for (const Vec2d point : section.lines[line]) {
            const Vec3d place = section.place(point) + origin;
            text += fmt::format("{},{:.6f},{:.6f},{:.6f},{:.6f},{:.6f}\n", line + 1, point.x,
                                point.y + liftOf(section, origin), place.x, place.y, place.z);
        }
    return text;
}

std::string sectionDxf(const Section& section, Vec3d origin, bool isInMetres) {
    constexpr int kMetres = 6;
    std::string text = fmt::format(
        "0\nSECTION\n2\nHEADER\n9\n$ACADVER\n1\nAC1009\n9\n$INSUNITS\n70\n{}"
        "\n0\nENDSEC\n0\nSECTION\n2\nENTITIES\n",
        isInMetres ? kMetres : 0);
    for (const Line& line : section.lines) {
        text += "0\nPOLYLINE\n8\n0\n66\n1\n10\n0\n20\n0\n30\n0\n";
        for (const Vec2d point : line)
            text += fmt::format("0\nVERTEX\n8\n0\n10\n{:.6f}\n20\n{:.6f}\n", point.x,
                                point.y + liftOf(section, origin));
        text += "0\nSEQEND\n8\n0\n";
    }
    return text + "0\nENDSEC\n0\nEOF\n";
}

}  // namespace maquette::measure
