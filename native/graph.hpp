// Links grouped by their target, and the sums that PageRank takes over them.
// Nodes are 32 bits wide and positions 64, so a link takes 4 bytes, or 12 with a weight.
#pragma once

#include <cmath>
#include <numeric>

#include "support.hpp"

namespace termsift {

struct LinkList {
    const u32 *sources, *targets;
    const double* weights;  // null for none
    std::size_t size;
};

// The links into node first + j come from sources[starts[j] : starts[j + 1]].
struct InLinks {
    Array<i64> starts;
    Array<u32> sources;
    Array<double> weights;
};

struct InLinksView {
    const i64* starts;
    const u32* sources;
    const double* weights;
    std::size_t size;
};

// Sorts each node's links, so that sums do not depend on the input's order. Repeats count once, or add their weights.
inline void join_repeats(InLinks& links, bool weighted) {
    std::vector<std::pair<u32, double>> row;
    u32* const sources = links.sources.data();
    i64 kept = 0, start = 0;
    for (std::size_t j = 1; j < links.starts.size(); ++j) {
        const i64 end = links.starts[j], first_kept = kept;
        if (weighted) {
            row.clear();
            for (i64 at = start; at < end; ++at) row.emplace_back(sources[at], links.weights[at]);
            std::sort(row.begin(), row.end());
            for (const auto& [source, weight] : row) {
                if (kept > first_kept && sources[kept - 1] == source) {
                    links.weights[kept - 1] += weight;
                } else {
                    links.weights[kept] = weight;
                    sources[kept++] = source;
                }
            }
        } else {
            if (!std::is_sorted(sources + start, sources + end)) std::sort(sources + start, sources + end);
            for (i64 at = start; at < end; ++at) {
                if (kept == first_kept || sources[kept - 1] != sources[at]) sources[kept++] = sources[at];
            }
        }
        links.starts[j] = kept;
        start = end;
    }
    links.sources.resize(static_cast<std::size_t>(kept));
    if (weighted) links.weights.resize(static_cast<std::size_t>(kept));
}

// Takes the links into nodes [first, first + count).
inline InLinks group_by_target(const std::vector<LinkList>& lists, u32 first, u32 count, bool weighted) {
    const auto each_link = [&](auto visit) {
        for (const LinkList& list : lists) {
            for (std::size_t start = 0; start < list.size; start += 64) {
                const std::size_t size = std::min<std::size_t>(64, list.size - start);
                u8 inside[64] = {};
                for (std::size_t i = 0; i < size; ++i) inside[i] = list.targets[start + i] - first < count;
                u64 bits = 0;
                for (int i = 0; i < 64; i += 8) bits |= (load<u64>(inside + i) * 0x0102040810204080 >> 56) << i;
                for (; bits; bits &= bits - 1) visit(list, start + lowest_bit(bits));
            }
        }
    };
    InLinks links;
    links.starts.resize(count + std::size_t{2}, 0);
    each_link([&](const LinkList& list, std::size_t i) { ++links.starts[list.targets[i] - first + std::size_t{2}]; });
    std::partial_sum(links.starts.begin(), links.starts.end(), links.starts.begin());
    links.sources.resize(static_cast<std::size_t>(links.starts.back()));
    if (weighted) links.weights.resize(links.sources.size());
    each_link([&](const LinkList& list, std::size_t i) {
        const auto at = static_cast<std::size_t>(links.starts[list.targets[i] - first + std::size_t{1}]++);
        links.sources[at] = list.sources[i];
        if (weighted) links.weights[at] = list.weights[i];
    });
    links.starts.resize(count + std::size_t{1});
    join_repeats(links, weighted);
    return links;
}

// Calls `done(j, sum)` for each node in order, with the weighted sum of its sources' shares.
template <class Done>
void sum_in_links(InLinksView links, const double* shares, Done done) {
    constexpr i64 lookahead = 128;
    const auto run = [&](auto weight_at) {
        for (std::size_t j = 0; j < links.size; ++j) {
            const i64 end = links.starts[j + 1];
            const u32* const ahead = links.sources + (end + lookahead <= links.starts[links.size] ? lookahead : 0);
            double sum = 0;
            for (i64 at = links.starts[j]; at < end; ++at) {
                prefetch(shares + ahead[at]);
                sum += weight_at(at) * shares[links.sources[at]];
            }
            done(j, sum);
        }
    };
    if (links.weights) run([&](i64 at) { return links.weights[at]; });
    else run([](i64) { return 1.0; });
}

// A sweep has two shares for each of n nodes: the old one, and n places on the new one. This points each link
// from an earlier node of its own range at the new one, once, since choosing in every sweep takes as long as adding.
// No other range's new shares are read, so ranges can run side by side and in any order.
inline void point_at_new_shares(const i64* starts, u32* sources, u32 size, u32 first, u32 nodes) {
    for (u32 j = 0; j < size; ++j) {
        for (i64 at = starts[j], end = starts[j + 1]; at < end; ++at) sources[at] += (sources[at] - first < j) * nodes;
    }
}

// One Gauss-Seidel sweep over a range of nodes. A share is a rank over its node's outgoing weight.
struct Sweep {
    u32 first;
    double damping;
    const double* restart;  // indexed by node, times `restart_mass`
    double restart_mass;
    const double* share_per_rank;
    const double* shares;
    double *new_shares, *ranks, *moves;

    struct Sums {
        double change = 0, total = 0, dead = 0;
    };

    Sums operator()(InLinksView links) const {
        Sums sums;
        sum_in_links(links, shares, [&](std::size_t j, double sum) {
            const std::size_t node = first + j;
            const double rank = damping * sum + restart_mass * (restart ? restart[node] : 1);
            sums.change += std::abs(moves[node] = rank - ranks[node]);
            sums.total += rank;
            sums.dead += rank * (share_per_rank[node] == 0);
            ranks[node] = rank;
            new_shares[node] = rank * share_per_rank[node];
        });
        return sums;
    }
};

}  // namespace termsift
