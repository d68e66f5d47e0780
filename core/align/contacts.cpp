#include "core/align/contacts.h"

#include <algorithm>

#include "core/base/parallel.h"

namespace maquette::align {
namespace {

/// Each scan chooses this many partners, and is chosen by about as many.
constexpr int kChoices = 8;

std::vector<Contact> contactsOf(const ScanSet& set, const Assembly& assembly, int source, int sourcePlace,
                                const std::vector<int>& targets) {
    constexpr std::size_t kProbes = 64;  // They find an overlap of a twentieth 24 times in 25.
    const std::vector<Vec3f>& points = set.scans[source].sketch.points;
    const std::size_t probes = minOf(kProbes, points.size());
    std::vector<Contact> contacts;
    for (int place = 0; place < std::ssize(targets); ++place) {
        if (targets[place] == source) continue;
        const Scan& target = set.scans[targets[place]];
        const Link link = assembly.linkOf(source, targets[place]);
        const Rigid3f pose = link.targetFromSource.as<float>();
        int near = 0, facing = 0;
        for (std::size_t probe = 0; probe < probes; ++probe) {
            const std::size_t i = probe * points.size() / probes;
            const int found = target.sketch.view().nearest(pose * points[i], kJudgedReachCells * set.cell);
            if (found < 0) continue;
            ++near;
            const float cosine =
                dot(pose.rotation * set.scans[source].sketchNormals[i], target.sketchNormals[found]);
            facing += link.side * cosine > PairJob::kLeastCosine ? 1 : 0;
        }
        if (near > 0) contacts.push_back({sourcePlace, place, float(facing) / float(probes)});
    }
    return contacts;
}

/// How many pairs lie on the shortest way from one scan to each; the number of scans where there is none.
std::vector<int> hopsFrom(int start, const std::vector<std::vector<int>>& partners) {
    const int unreached = int(partners.size());
    std::vector<int> hops(partners.size(), unreached), reached{start};
    hops[start] = 0;
    for (std::size_t i = 0; i < reached.size(); ++i) {
        for (const int next : partners[reached[i]]) {
            if (hops[next] != unreached) continue;
            hops[next] = hops[reached[i]] + 1;
            reached.push_back(next);
        }
    }
    return hops;
}

}  // namespace

std::vector<Contact> contactsBetween(const ScanSet& set, const Assembly& assembly,
                                     const std::vector<int>& sources, const std::vector<int>& targets) {
    std::vector<std::vector<Contact>> found(sources.size());
    parallelFor(sources.size(),
                [&](std::size_t i) { found[i] = contactsOf(set, assembly, sources[i], int(i), targets); });
    std::vector<Contact> contacts;
    for (const std::vector<Contact>& some : found) contacts.insert(contacts.end(), some.begin(), some.end());
    return contacts;
}

std::set<ScanPair> partnersAmong(const ScanSet& set, const Assembly& assembly,
                                 const std::vector<int>& members) {
    const int count = int(members.size());
    std::set<ScanPair> pairs;
    std::vector<std::vector<int>> partners(count);
    const auto tie = [&](int a, int b) {
        pairs.insert({{a, b}, {b, a}});
        partners[a].push_back(b);
        partners[b].push_back(a);
    };
    if (members.size() <= kFewScans) {
        for (int a = 0; a < count; ++a)
            for (int b = 0; b < a; ++b) tie(a, b);
        return pairs;
    }
    const auto placeOf = [&](int scan) { return int(std::ranges::find(members, scan) - members.begin()); };
    for (const ScanPair& join : assembly.joins)
        if (placeOf(join.source) < count) tie(placeOf(join.source), placeOf(join.target));

    std::vector<std::vector<Contact>> offers(count);
    for (const Contact& contact : contactsBetween(set, assembly, members, members))
        offers[contact.source].push_back(contact);
    for (int turn = 0; turn < kChoices * count; ++turn) {
        const int scan = turn % count;
        // Errors add up along a chain, so a pair is worth more the longer the way that it cuts short.
        const std::vector<int> hops = hopsFrom(scan, partners);
        const auto worth = [&](const Contact& c) { return c.overlap * float(hops[c.target] - 1); };
        const auto best = std::ranges::max_element(offers[scan], {}, worth);
        if (best != offers[scan].end() && worth(*best) > 0) tie(scan, best->target);
    }
    return pairs;
}

}  // namespace maquette::align
