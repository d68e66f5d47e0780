#pragma once

#include "core/surface/collapse_choice.h"

// Many edges collapse at once. Each vertex that bids claims the vertices that it would move, and wins if it
// outranks every claim beside them, so no face is changed by two. A rule says what differs between users:
//
//     kMovesPartner            false if the partner stays as it is, and so needs no claim
//     rankOf(vertex)           the lower wins; `kNoBid` to stay
//     partnerOf(vertex)        -1 for none. Unless the partner moves, only a winner is asked, and only once
//     merge(vertex, partner)   places the end that is kept, and returns the other
namespace maquette::surface {

/// `kWon` is the claim of an earlier round's winner. `kNoBid` also marks a vertex that nobody claims.
inline constexpr unsigned kWon = 0, kNoBid = ~0U;
/// A bid's fate is the partner, or one of these.
inline constexpr int kStays = -1, kUndecided = -2;

struct Bid {
    unsigned rank = kNoBid;
    int fate = kStays;
};

template <class Rule>
MAQUETTE_HD void claim(const Rule& rule, Span<unsigned> claims, int vertex, unsigned rank) {
    if constexpr (Rule::kMovesPartner) {
        fetchMin(claims[vertex], rank);
        fetchMin(claims[rule.partnerOf(vertex)], rank);
    } else {
        claims[vertex] = rank;
    }
}

template <class Rule>
struct PlaceBids {
    Rule rule;
    Span<Bid> bids;
    Span<unsigned> claims;

    MAQUETTE_HD void operator()(int vertex) const {
        const unsigned rank = rule.rankOf(vertex);
        bids[vertex] = {rank, rank == kNoBid ? kStays : kUndecided};
        if (rank != kNoBid) claim(rule, claims, vertex, rank);
    }
};

/// One round. A bid that is outranked waits for the next, unless its rival has won.
template <class Rule>
struct DecideBids {
    Rule rule;
    Fans fans;
    Span<const unsigned> claims;
    Span<Bid> bids;
    Span<unsigned> nextClaims;  ///< Empty in the last round.

    MAQUETTE_HD void operator()(int vertex) const {
        Bid bid = bids[vertex];
        if (bid.fate == kUndecided) bids[vertex].fate = bid.fate = decide(vertex, bid.rank);
        if (bid.fate != kStays && !nextClaims.empty())
            claim(rule, nextClaims, vertex, bid.fate == kUndecided ? bid.rank : kWon);
    }

    MAQUETTE_HD int decide(int vertex, unsigned rank) const {
        const int other = Rule::kMovesPartner ? rule.partnerOf(vertex) : vertex;
        const auto rivalAt = [&](int neighbour) {
            const bool isOwn = Rule::kMovesPartner && (neighbour == vertex || neighbour == other) &&
                               claims[neighbour] == rank;
            return isOwn ? kNoBid : claims[neighbour];
        };
        const auto bestRivalAround = [&](int end) {
            unsigned best = kNoBid;
            for (const Wedge& wedge : fans[end])
                best = minOf(best, minOf(rivalAt(wedge.next), rivalAt(wedge.previous)));
            return best;
        };
        unsigned rival = bestRivalAround(vertex);
        if (Rule::kMovesPartner && rival > rank) rival = bestRivalAround(other);
        if (rival > rank) return rule.partnerOf(vertex);
        return rival == kWon ? kStays : kUndecided;
    }
};

template <class Rule>
struct ApplyCollapses {
    Rule rule;
    Fans fans;
    Span<const Bid> bids;
    Span<Vec3i> faces;

    MAQUETTE_HD void operator()(int vertex) const {
        const int partner = bids[vertex].fate;
        if (partner < 0 || (!Rule::kMovesPartner && repeatsAnEdge(vertex, partner))) return;
        const int gone = rule.merge(vertex, partner), kept = gone == vertex ? partner : vertex;
        const auto isEnd = [&](int corner) { return corner == vertex || corner == partner; };
        for (const Wedge& wedge : fans[gone])
            faces[wedge.face] = isEnd(wedge.next) || isEnd(wedge.previous)
                                    ? noFace()
                                    : Vec3i{kept, wedge.next, wedge.previous};
    }

    /// Whether a lower vertex's collapse makes one of the same new edges, as it can at an unclaimed partner.
    MAQUETTE_HD bool repeatsAnEdge(int vertex, int partner) const {
        for (const Wedge& around : fans[partner]) {
            const int rival = around.next;
            if (rival >= vertex || bids[rival].fate < 0) continue;
            for (const Wedge& wedge : fans[vertex]) {
                const int end = wedge.next;
                const bool same =
                    bids[rival].fate == partner ? hasNeighbour(fans[rival], end) : bids[rival].fate == end;
                if (same && end != partner && !hasNeighbour(fans[partner], end)) return true;
            }
        }
        return false;
    }
};

}  // namespace maquette::surface
