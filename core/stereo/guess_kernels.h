#pragma once

#include "core/base/random.h"
#include "core/stereo/plane.h"
#include "core/stereo/stereo_map.h"
#include "core/stereo/texel.h"

// A bare pixel looks in all directions, as far as its colour goes on, for confirmed depths. If those lie on
// one plane and pin it down at the pixel, that is its guess. All but the last kernel work on a coarse grid.
namespace maquette::stereo {

/// The confirmed depths in one cell of the grid.
struct alignas(16) Anchor {
    Vec2f place;             ///< In cells, with their centres at whole numbers.
    float inverseDepth = 0;  ///< 0 if there are none.
    float tolerance = 0;     ///< How far off a plane it may lie, in inverse depth.
};

struct alignas(16) Guess {
    Plane plane;  ///< Its inverse depth is 0 where there is none.
    float tolerance = 0;
};

struct PlaceAnchors {
    /// An anchor's tolerance is the filter's parallax, but at most this share of its depth.
    static constexpr float kAnchorPx = 0.6f, kAnchorMost = 0.02f;
    StereoView map;
    int shrink;
    ImageView<Anchor> anchors;

    /// Of several surfaces in a cell, the nearest: an outline belongs to that one.
    MAQUETTE_HD void operator()(int x, int y) const {
        const int step = maxOf(shrink / 4, 1);
        const auto visit = [&](const auto& use) {
            for (int row = y * shrink; row < minOf((y + 1) * shrink, map.depth.height); row += step)
                for (int column = x * shrink; column < minOf((x + 1) * shrink, map.depth.width);
                     column += step)
                    if (map.depth(column, row) > 0) use(column, row, 1 / map.depth(column, row));
        };
        float nearest = 0, count = 0, angle = 0;
        visit([&](int, int, float inverseDepth) { nearest = maxOf(nearest, inverseDepth); });
        Anchor sum;
        visit([&](int column, int row, float inverseDepth) {
            if (inverseDepth < nearest * (1 - 2 * kAnchorMost)) return;
            sum.place += Vec2f{float(column), float(row)};
            sum.inverseDepth += inverseDepth;
            angle += map.details(column, row).angle();
            count += 1;
        });
        anchors(x, y) = {};
        if (4 * count < float(square(shrink / step))) return;  // Under a quarter of the cell.
        const float inverseDepth = sum.inverseDepth / count;
        const Vec2f half{0.5f, 0.5f};
        anchors(x, y) = {(sum.place / count + half) / float(shrink) - half, inverseDepth,
                         inverseDepth * minOf(kAnchorPx * count / (angle * map.camera.fx), kAnchorMost)};
    }
};

/// What one pixel found: the first and the last anchor in each direction, placed relative to it.
struct Surroundings {
    static constexpr int kDirections = 16;
    static constexpr float kMemberGap = 1.2f, kClearGap = 3;  ///< From a plane, in an anchor's tolerance.
    Anchor anchors[2 * kDirections];
    int count = 0;
    /// A bit for each anchor that lies within the pixel's own bare area, and not at its outline.
    unsigned inner = 0;

    static MAQUETTE_HD float gapOf(const Anchor& anchor, const Plane& plane) {
        return (anchor.inverseDepth - plane.at(anchor.place.x, anchor.place.y)) / anchor.tolerance;
    }

    /// Its inverse depth is 0 if they lie on a line.
    static MAQUETTE_HD Plane planeThrough(const Anchor& a, const Anchor& b, const Anchor& c) {
        const Vec2f u = b.place - a.place, v = c.place - a.place;
        const float area = u.x * v.y - u.y * v.x;
        if (std::abs(area) < 1) return {};
        const float du = b.inverseDepth - a.inverseDepth, dv = c.inverseDepth - a.inverseDepth;
        return Plane{a.inverseDepth, (du * v.y - dv * u.y) / area, (dv * u.x - du * v.x) / area}.movedBy(
            -a.place.x, -a.place.y);
    }

    /// What lies in front of a plane may just hide it, but what lies behind speaks against it.
    MAQUETTE_HD float scoreOf(const Plane& plane) const {
        float score = 0;
        for (int i = 0; i < count; ++i) {
            const float gap = gapOf(anchors[i], plane);
            score += maxOf(1 - gap * gap / 2, 0.0f) - (gap < -kClearGap ? 1.0f : 0.0f);
        }
        return score;
    }

    struct Fit {
        Guess guess;
        float members = 0, innerMembers = 0, behind = 0;
        float remoteness = 1e9f;  ///< The pixel's squared distance from the members, in their own spread.
    };

    /// Least squares over the anchors that lie on `plane`.
    MAQUETTE_HD Fit refit(const Plane& plane) const {
        Fit fit;
        float x = 0, y = 0, g = 0, xx = 0, xy = 0, yy = 0, xg = 0, yg = 0, tolerance = 0;
        for (int i = 0; i < count; ++i) {
            const Anchor& anchor = anchors[i];
            const float gap = gapOf(anchor, plane), rise = gap * anchor.tolerance;
            fit.behind += gap < -kClearGap ? 1.0f : 0.0f;
            if (std::abs(gap) > kMemberGap) continue;
            const Vec2f p = anchor.place;
            fit.members += 1;
            fit.innerMembers += float(inner >> i & 1);
            tolerance += anchor.tolerance;
            x += p.x, y += p.y, g += rise;
            xx += p.x * p.x, xy += p.x * p.y, yy += p.y * p.y;
            xg += p.x * rise, yg += p.y * rise;
        }
        const float share = 1 / maxOf(fit.members, 1.0f);
        x *= share, y *= share, g *= share;
        xx = xx * share - x * x, xy = xy * share - x * y, yy = yy * share - y * y;
        xg = xg * share - x * g, yg = yg * share - y * g;
        const float determinant = xx * yy - xy * xy;
        if (!(determinant > xx + yy))
            return fit;  // Within a cell of one line, they leave the plane free to turn.
        const float slopeX = (yy * xg - xy * yg) / determinant, slopeY = (xx * yg - xy * xg) / determinant;
        fit.guess = {
            {plane.inverseDepth + g - slopeX * x - slopeY * y, plane.slopeX + slopeX, plane.slopeY + slopeY},
            tolerance * share};
        fit.remoteness = (yy * x * x - 2 * xy * x * y + xx * y * y) / determinant;
        return fit;
    }
};

/// Two cells nearby, whose colours differ by no more than this, are taken to show one surface.
inline constexpr float kAlikeColor = 10;

/// Fits every second cell; `AgreeOnGuesses` fills in the others.
struct FitGuesses {
    static constexpr float kEdgeStep = 6;  ///< In grey levels from cell to cell; shading changes more slowly.
    static constexpr int kBeyondEdge = 2;  ///< In cells: the depths of an outline begin on its far side.
    static constexpr int kTries = 32;      ///< Enough to draw three members if half are, 99 times in 100.
    /// Any three anchors make a plane, and a few more lie on it by chance.
    static constexpr float kFewestMembers = 7, kMemberShare = 0.5f, kBehindShare = 0.25f;
    /// The rim of a disc of members has 4, so a plane reaches beyond them by as much again.
    static constexpr float kRemotest = 16;
    static constexpr float kLeastFacing = 0.2f;  ///< A plane seen edge on joins things at different depths.

    Pinhole camera;
    ImageView<const Texel> texels;
    ImageView<const Anchor> anchors;
    ImageView<Guess> guesses;
    /// An outline may be that of something in front. With no other members, the pixel must lie in their
    /// midst.
    static constexpr float kSurrounded = 1;
    static constexpr float kFewestInner = 3;
    /// Windows carry an outline's depth up to so far into the bare area beside it.
    static constexpr float kOutlineCells = 8;

    MAQUETTE_HD bool isBare(int x, int y) const {
        const auto isAlike = [&](int dx, int dy) {
            return colorDistance(texels(x, y), texels.clamped(x + dx, y + dy)) <= kEdgeStep;
        };
        return texels(x, y) != 0 && isAlike(-1, 0) && isAlike(1, 0) && isAlike(0, -1) && isAlike(0, 1);
    }

    MAQUETTE_HD void look(Vec2f from, Vec2f direction, Surroundings& found) const {
        Anchor first, last;
        Texel before = texels(int(from.x), int(from.y));
        int stepsLeft = texels.width + texels.height;
        int pastFirst = 0;  // Bare cells.
        bool atEdge = false;
        for (Vec2f at = from + direction; stepsLeft > 0; at += direction, --stepsLeft) {
            const int x = int(std::floor(at.x)), y = int(std::floor(at.y));
            if (!texels.contains(x, y) || texels(x, y) == 0) break;
            if (!atEdge && colorDistance(texels(x, y), before) > kEdgeStep) {
                atEdge = true;
                stepsLeft = kBeyondEdge + 1;
            }
            before = texels(x, y);
            pastFirst += first.inverseDepth > 0 && !atEdge ? 1 : 0;
            if (anchors(x, y).inverseDepth == 0) continue;
            (first.inverseDepth == 0 ? first : last) = anchors(x, y);
            if (atEdge) break;
        }
        const auto keep = [&](Anchor anchor) {
            anchor.place -= from - Vec2f{0.5f, 0.5f};
            if (anchor.inverseDepth > 0) found.anchors[found.count++] = anchor;
        };
        if (float(pastFirst) >= kOutlineCells) found.inner |= 1U << found.count;
        keep(first);
        keep(last);
    }

    MAQUETTE_HD Guess guess(int x, int y) const {
        Surroundings found;
        Random random(0, unsigned(x), unsigned(y));
        const float turn = random.uniform();
        for (int i = 0; i < Surroundings::kDirections; ++i) {
            const float angle = (float(i) + turn) * float(2 * kPi / Surroundings::kDirections);
            look({float(x) + 0.5f, float(y) + 0.5f}, {std::cos(angle), std::sin(angle)}, found);
        }
        if (float(found.count) < kFewestMembers) return {};
        Plane best;
        float bestScore = 0;
        for (int attempt = 0; attempt < kTries; ++attempt) {
            const int a = random.below(found.count), b = random.below(found.count),
                      c = random.below(found.count);
            const Plane plane =
                Surroundings::planeThrough(found.anchors[a], found.anchors[b], found.anchors[c]);
            const float score = plane.inverseDepth > 0 ? found.scoreOf(plane) : 0;
            if (score <= bestScore) continue;
            best = plane;
            bestScore = score;
        }
        if (bestScore == 0) return {};
        const Surroundings::Fit fit = found.refit(found.refit(best).guess.plane);
        const float remotest = fit.innerMembers >= kFewestInner ? kRemotest : kSurrounded;
        const Vec3f ray = camera.ray(x, y);
        const bool holds = fit.guess.plane.inverseDepth > 0 && fit.remoteness <= remotest &&
                           fit.members >= maxOf(kFewestMembers, kMemberShare * float(found.count)) &&
                           fit.behind <= kBehindShare * fit.members &&
                           -dot(fit.guess.plane.normal(camera, ray), ray) > kLeastFacing * norm(ray);
        return holds ? fit.guess : Guess{};
    }

    MAQUETTE_HD void operator()(int x, int y) const {
        guesses(x, y) =
            (x + y) % 2 == 0 && anchors(x, y).inverseDepth == 0 && isBare(x, y) ? guess(x, y) : Guess{};
    }
};

/// Where few of the bare cells around a guess have found a plane, it has come about by chance.
struct DropLoneGuesses {
    static constexpr int kReach = 5;
    static constexpr float kLeastShare = 0.45f;  ///< At the straight rim of a true plane it is a half.

    ImageView<const Texel> texels;
    ImageView<const Anchor> anchors;
    ImageView<const Guess> guesses;
    ImageView<Guess> kept;

    MAQUETTE_HD void operator()(int x, int y) const {
        kept(x, y) = guesses(x, y);
        if (guesses(x, y).plane.inverseDepth <= 0) return;
        float bare = 0, guessed = 0;
        for (int row = y - kReach; row <= y + kReach; ++row) {
            for (int column = x - kReach; column <= x + kReach; ++column) {
                if ((row + column) % 2 != 0 || !texels.contains(column, row) ||
                    anchors(column, row).inverseDepth > 0 ||
                    colorDistance(texels(x, y), texels(column, row)) > kAlikeColor)
                    continue;
                bare += 1;
                guessed += guesses(column, row).plane.inverseDepth > 0 ? 1.0f : 0.0f;
            }
        }
        if (guessed < kLeastShare * bare) kept(x, y) = {};
    }
};

/// A cell takes the mean of the guesses around it, if most of the cells of its colour agree on one.
struct AgreeOnGuesses {
    static constexpr int kReach = 2, kSide = 2 * kReach + 1;
    static constexpr float kQuorum = 3;

    ImageView<const Texel> texels;
    ImageView<const Anchor> anchors;
    ImageView<const Guess> guesses;
    ImageView<Guess> agreed;

    MAQUETTE_HD void operator()(int x, int y) const {
        agreed(x, y) = {};
        if (anchors(x, y).inverseDepth > 0 || texels(x, y) == 0) return;
        Guess around[kSide * kSide];
        int count = 0;
        for (int i = 0; i < kSide * kSide; ++i) {
            const int dx = i % kSide - kReach, dy = i / kSide - kReach;
            if (!guesses.contains(x + dx, y + dy)) continue;
            const Guess other = guesses(x + dx, y + dy);
            if (other.plane.inverseDepth > 0 &&
                colorDistance(texels(x, y), texels(x + dx, y + dy)) <= kAlikeColor)
                around[count++] = {other.plane.movedBy(float(-dx), float(-dy)), other.tolerance};
        }
        // Starting from the mean and narrowing down, in tolerances, finds what a majority agrees on.
        Guess mean;
        float members = 0;
        for (const float width : {1e9f, 4.0f, 1.5f}) {
            Guess sum;
            members = 0;
            for (int i = 0; i < count; ++i) {
                const Plane& plane = around[i].plane;
                if (std::abs(plane.inverseDepth - mean.plane.inverseDepth) > width * around[i].tolerance)
                    continue;
                sum = {{sum.plane.inverseDepth + plane.inverseDepth, sum.plane.slopeX + plane.slopeX,
                        sum.plane.slopeY + plane.slopeY},
                       sum.tolerance + around[i].tolerance};
                members += 1;
            }
            if (members < kQuorum) return;
            mean = {
                {sum.plane.inverseDepth / members, sum.plane.slopeX / members, sum.plane.slopeY / members},
                sum.tolerance / members};
        }
        if (2 * members > float(count)) agreed(x, y) = mean;
    }
};

/// At full size, a pixel without a depth takes the guess of the cell nearby that is most like it in colour.
struct WriteGuesses {
    static constexpr float kWriteColor = 14;  ///< Wider than between cells, since a pixel is noisier.
    Pinhole camera;
    ImageView<const Texel> texels, coarseTexels;
    ImageView<const Guess> guesses;
    int shrink;
    ImageView<float> depth;
    ImageView<PixelDetail> details;

    MAQUETTE_HD void operator()(int x, int y) const {
        if (depth(x, y) != 0 || texels(x, y) == 0) return;
        constexpr float kOtherCell = 2;  // In grey levels: the pixel's own cell wins a near tie.
        const float size = float(shrink);
        Guess best;
        float least = kWriteColor;
        for (int i = 0; i < 9; ++i) {
            const int column = x / shrink + i % 3 - 1, row = y / shrink + i / 3 - 1;
            if (!guesses.contains(column, row) || guesses(column, row).plane.inverseDepth <= 0) continue;
            const float distance =
                colorDistance(texels(x, y), coarseTexels(column, row)) + (i == 4 ? 0.0f : kOtherCell);
            if (distance >= least) continue;
            least = distance;
            best = guesses(column, row);
            best.plane = best.plane.movedBy((float(x) + 0.5f) / size - 0.5f - float(column),
                                            (float(y) + 0.5f) / size - 0.5f - float(row));
        }
        if (best.plane.inverseDepth <= 0) return;
        const Plane plane{best.plane.inverseDepth, best.plane.slopeX / size, best.plane.slopeY / size};
        PixelDetail detail;
        detail.setNormal(plane.normal(camera, camera.ray(x, y)));
        detail.setAngle(PlaceAnchors::kAnchorPx * plane.inverseDepth / (best.tolerance * camera.fx), true);
        depth(x, y) = 1 / plane.inverseDepth;
        details(x, y) = detail;
    }
};

}  // namespace maquette::stereo
