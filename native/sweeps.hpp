// The sums that PageRank takes over links, for one vector or for several side by side.
// A share is a node's rank over its outgoing weight, or the rank itself at a dead end, which no link reads.
#pragma once

#include <array>
#include <cmath>

#include "support.hpp"

namespace termsift {

// The links into the j-th of `size` nodes come from sources[starts[j] : starts[j + 1]].
struct InLinksView {
    const i64* starts;
    const u32* sources;
    const double* weights;  // null for none
    std::size_t size;
};

// A value for each vector.
template <std::size_t width>
using Lanes = std::array<double, width>;

// Calls `done(j, sums)` for each node in order, with the weighted sums of its sources' shares.
template <std::size_t width, class Done>
void sum_in_links(InLinksView links, const Lanes<width>* shares, Done done) {
    constexpr i64 lookahead = width > 4 ? 48 : 128;
    const auto run = [&](auto weight_at) {
        for (std::size_t j = 0; j < links.size; ++j) {
            const i64 end = links.starts[j + 1];
            const u32* const ahead = links.sources + (end + lookahead <= links.starts[links.size] ? lookahead : 0);
            Lanes<width> sums{};
            for (i64 at = links.starts[j]; at < end; ++at) {
                for (std::size_t lane = 0; lane < width; lane += 8) prefetch(&shares[ahead[at]][lane]);
                const Lanes<width>& share = shares[links.sources[at]];
                for (std::size_t lane = 0; lane < width; ++lane) sums[lane] += weight_at(at) * share[lane];
            }
            done(j, sums);
        }
    };
    if (links.weights) run([&](i64 at) { return links.weights[at]; });
    else run([](i64) { return 1.0; });
}

// A sweep reads the old shares of n nodes, and writes the new ones n places on. This points each link from an earlier
// node of its own range at the new one, once, since choosing in every sweep takes as long as adding.
// No other range's new shares are read, so ranges can run side by side and in any order.
inline void point_at_new_shares(const i64* starts, u32* sources, u32 size, u32 first, u32 nodes) {
    for (u32 j = 0; j < size; ++j) {
        for (i64 at = starts[j], end = starts[j + 1]; at < end; ++at) sources[at] += (sources[at] - first < j) * nodes;
    }
}

// Some nodes in a row. Its arrays of shares hold all nodes.
template <std::size_t width>
struct NodeRange {
    using Each = Lanes<width>;

    std::size_t first, size;
    const double* out_weights;

    // Of the ranks: all, those of dead ends, how far they moved, and each times its number of links.
    struct Sums {
        Each total{}, dead{}, change{}, additions{};
    };

    // A rank is the damping times what the links bring, plus `for_all`, plus its row of `for_some` if it is among `some`.
    struct Step {
        double damping;
        Each for_all;
        const i64* some;  // in order, and followed by one past the last node
        const Each* for_some;
    };

    Sums sweep(InLinksView links, Step step, const Each* shares, Each* new_shares) const {
        Sums sums;
        sum_in_links(links, shares, [&](std::size_t j, Each ranks) {
            const std::size_t node = first + j;
            for (std::size_t lane = 0; lane < width; ++lane) ranks[lane] = step.damping * ranks[lane] + step.for_all[lane];
            if (*step.some == static_cast<i64>(node)) {
                for (std::size_t lane = 0; lane < width; ++lane) ranks[lane] += (*step.for_some)[lane];
                ++step.some, ++step.for_some;
            }
            const Each old = shares[node];
            const double weight = weight_of(node), additions = static_cast<double>(links.starts[j + 1] - links.starts[j]);
            for (std::size_t lane = 0; lane < width; ++lane) {
                sums.change[lane] += std::abs(ranks[lane] - old[lane] * weight);
                sums.additions[lane] += std::max(ranks[lane], old[lane] * weight) * additions;
            }
            store(node, ranks, new_shares, sums);
        });
        return sums;
    }

    // `states` has the shares before and after each of some sweeps, `nodes` apart.
    static constexpr std::size_t moves = 4;

    // The dot products of the sweeps' moves, each with itself and the earlier ones.
    std::array<Each, moves * moves> products(const Each* states, std::size_t nodes) const {
        std::array<Each, moves * moves> sums{};
        for (std::size_t node = first; node < first + size; ++node) {
            Each move[moves];
            const double weight = weight_of(node);
            for (std::size_t i = 0; i < moves; ++i) {
                const Each &before = states[i * nodes + node], &after = states[(i + 1) * nodes + node];
                for (std::size_t lane = 0; lane < width; ++lane) move[i][lane] = (after[lane] - before[lane]) * weight;
                for (std::size_t k = 0; k <= i; ++k) {
                    for (std::size_t lane = 0; lane < width; ++lane) sums[i * moves + k][lane] += move[i][lane] * move[k][lane];
                }
            }
        }
        return sums;
    }

    // Puts a weighted sum of the states after each sweep in the place of the first.
    Sums mix(Each* states, std::size_t nodes, std::array<Each, moves> weights) const {
        Sums sums;
        for (std::size_t node = first; node < first + size; ++node) {
            Each ranks{};
            for (std::size_t i = 0; i < moves; ++i) {
                for (std::size_t lane = 0; lane < width; ++lane) ranks[lane] += weights[i][lane] * states[(i + 1) * nodes + node][lane];
            }
            const double weight = weight_of(node);
            for (double& rank : ranks) rank = std::max(rank * weight, 0.0);
            store(node, ranks, states, sums);
        }
        return sums;
    }

private:
    double weight_of(std::size_t node) const { return out_weights[node] + (out_weights[node] == 0); }

    void store(std::size_t node, const Each& ranks, Each* shares, Sums& sums) const {
        const double share_per_rank = 1 / weight_of(node), is_dead = out_weights[node] == 0;
        Each own;
        for (std::size_t lane = 0; lane < width; ++lane) {
            sums.total[lane] += ranks[lane];
            sums.dead[lane] += ranks[lane] * is_dead;
            own[lane] = ranks[lane] * share_per_rank;
        }
        shares[node] = own;
    }
};

}  // namespace termsift
