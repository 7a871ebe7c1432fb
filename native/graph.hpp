// Groups links by their target. Nodes are 32 bits wide and positions 64, so a link takes 4 bytes, or 12 with a weight.
#pragma once

#include <numeric>
#include <stdexcept>
#include <tuple>

#include "support.hpp"

namespace termsift {

struct LinkList {
    const u32 *sources, *targets;
    const double* weights;  // null for none
    std::size_t size;
};

// The links into node j come from sources[starts[j] : starts[j + 1]].
struct InLinks {
    Array<i64> starts;
    Array<u32> sources;
    Array<double> weights;
};

// Repeats count once, or add their weights from the least. Calls `dropped(source)` for each.
// Links without weights must be in the order of their sources.
template <class Dropped>
void join_repeats(InLinks& links, bool weighted, Dropped dropped) {
    std::vector<std::pair<u32, double>> row;
    u32* const sources = links.sources.data();
    i64 kept = 0, start = 0;
    for (std::size_t j = 1; j < links.starts.size(); ++j) {
        const i64 end = links.starts[j];
        if (weighted) {
            row.clear();
            for (i64 at = start; at < end; ++at) row.emplace_back(sources[at], links.weights[at]);
            std::sort(row.begin(), row.end());
            for (i64 at = start; at < end; ++at) std::tie(sources[at], links.weights[at]) = row[at - start];
        }
        u32 previous = 0xFFFFFFFF;
        for (i64 at = start; at < end; ++at) {
            if (sources[at] == previous) {
                if (weighted) links.weights[kept - 1] += links.weights[at];
                dropped(previous);
                continue;
            }
            if (weighted) links.weights[kept] = links.weights[at];
            sources[kept++] = previous = sources[at];
        }
        links.starts[j] = kept;
        start = end;
    }
    links.sources.resize(static_cast<std::size_t>(kept));
    if (weighted) links.weights.resize(static_cast<std::size_t>(kept));
}

// Each link as its source and then its target, by radix. That is far faster than sorting each node's links.
inline Array<u64> sorted_by_source(const std::vector<LinkList>& lists, std::size_t size, u32 last_source) {
    constexpr int digit_bits = 11;
    constexpr u64 digit = (1 << digit_bits) - 1;
    Array<u64> links(size), spare(size);
    u64* link = links.data();
    for (const LinkList& list : lists) {
        for (std::size_t i = 0; i < list.size; ++i) *link++ = u64{list.sources[i]} << 32 | list.targets[i];
    }
    for (int shift = 32; shift < 64 && last_source >> (shift - 32); shift += digit_bits) {
        std::vector<std::size_t> next(digit + 2, 0);
        for (const u64 each : links) ++next[(each >> shift & digit) + 1];
        std::partial_sum(next.begin(), next.end(), next.begin());
        for (const u64 each : links) spare[next[each >> shift & digit]++] = each;
        std::swap(links, spare);
    }
    return links;
}

// Every target is below `count`. Each node's links are sorted, so that sums do not depend on the input's order.
template <class Dropped>
InLinks group_by_target(const std::vector<LinkList>& lists, std::size_t count, bool weighted, Dropped dropped) {
    InLinks links;
    links.starts.resize(count + 2, 0);
    i64* const next = links.starts.data() + 1;
    u32 last_source = 0;
    bool is_sorted = true;
    for (const LinkList& list : lists) {
        for (std::size_t i = 0; i < list.size; ++i) {
            if (list.targets[i] >= count) throw std::out_of_range("a link to no node");
            ++next[list.targets[i] + std::size_t{1}];
            is_sorted &= list.sources[i] >= last_source;
            last_source = std::max(last_source, list.sources[i]);
        }
    }
    std::partial_sum(links.starts.begin(), links.starts.end(), links.starts.begin());
    links.sources.resize(static_cast<std::size_t>(links.starts.back()));
    if (weighted) links.weights.resize(links.sources.size());
    if (weighted || is_sorted) {
        for (const LinkList& list : lists) {
            for (std::size_t i = 0; i < list.size; ++i) {
                const i64 at = next[list.targets[i]]++;
                links.sources[at] = list.sources[i];
                if (weighted) links.weights[at] = list.weights[i];
            }
        }
    } else {
        for (const u64 link : sorted_by_source(lists, links.sources.size(), last_source)) {
            links.sources[next[static_cast<u32>(link)]++] = static_cast<u32>(link >> 32);
        }
    }
    links.starts.resize(count + 1);
    join_repeats(links, weighted, dropped);
    return links;
}

// Deals lists of links out to ranges of targets, so that each range is grouped by itself and within the cache.
// Threads may add different lists side by side, and then take different ranges.
class LinkShuffle {
public:
    // Source s has `run_lengths[s]` links in a row. Ids become nodes through `node_of`, unless that is null.
    struct Runs {
        const u32 *sources, *run_lengths, *targets, *node_of;
        const double* weights;
        std::size_t runs, links;
    };

    LinkShuffle(std::size_t nodes, int range_bits, std::size_t lists, bool weighted)
        : nodes_(nodes), range_bits_(range_bits), weighted_(weighted), lists_(lists), degrees_(nodes, 0) {}

    bool weighted() const { return weighted_; }
    std::size_t ranges() const { return (nodes_ + (std::size_t{1} << range_bits_) - 1) >> range_bits_; }
    Array<u32> release_degrees() { return std::move(degrees_); }  // how many links each node has, without repeats

    void add(std::size_t index, const Runs& list) {
        Array<u32> renumbered(list.node_of ? list.links : 0);
        for (std::size_t i = 0; i < renumbered.size(); ++i) renumbered[i] = list.node_of[list.targets[i]];
        const u32* const targets = list.node_of ? renumbered.data() : list.targets;
        Dealt& dealt = lists_.at(index);
        dealt.starts = starts_of_ranges(targets, list.links);
        dealt.sources.resize(list.links);
        dealt.targets.resize(list.links);
        dealt.weights.resize(weighted_ ? list.links : 0);
        std::vector<u32> next(dealt.starts);
        const u32 within_range = (u32{1} << range_bits_) - 1;
        for (std::size_t run = 0, i = 0; run < list.runs; ++run) {
            const u32 source = list.node_of ? list.node_of[list.sources[run]] : list.sources[run];
            if (source >= nodes_ || list.run_lengths[run] > list.links - i) throw std::out_of_range("a link from no node");
            prefetch(degrees_.data(), list.sources[std::min(run + 24, list.runs - 1)]);
            atomic(degrees_[source]).fetch_add(list.run_lengths[run], std::memory_order_relaxed);
            for (const std::size_t end = i + list.run_lengths[run]; i < end; ++i) {
                const u32 at = next[targets[i] >> range_bits_]++;
                dealt.sources[at] = source;
                dealt.targets[at] = targets[i] & within_range;
                if (weighted_) dealt.weights[at] = list.weights[i];
            }
        }
    }

    InLinks links_into(std::size_t range) {
        std::vector<LinkList> lists;
        for (const Dealt& dealt : lists_) {
            const u32 start = dealt.starts.at(range), end = dealt.starts.at(range + 1);
            const double* const weights = weighted_ ? dealt.weights.data() + start : nullptr;
            lists.push_back({dealt.sources.data() + start, dealt.targets.data() + start, weights, end - start});
        }
        const std::size_t count = std::min(nodes_ - (range << range_bits_), std::size_t{1} << range_bits_);
        return group_by_target(lists, count, weighted_, [&](u32 source) { atomic(degrees_[source]).fetch_sub(1, std::memory_order_relaxed); });
    }

private:
    struct Dealt {
        std::vector<u32> starts;
        Array<u32> sources, targets;
        Array<double> weights;
    };

    // Neighbours mostly share their range, so four counters take turns for each.
    std::vector<u32> starts_of_ranges(const u32* targets, std::size_t size) const {
        std::vector<u32> counts(4 * ranges(), 0), starts(1, 0);
        for (std::size_t i = 0; i < size; ++i) {
            if (targets[i] >= nodes_) throw std::out_of_range("a link to no node");
            ++counts[4 * (targets[i] >> range_bits_) + i % 4];
        }
        for (auto own = counts.begin(); own != counts.end(); own += 4) starts.push_back(std::accumulate(own, own + 4, starts.back()));
        return starts;
    }

    std::size_t nodes_;
    int range_bits_;
    bool weighted_;
    std::vector<Dealt> lists_;
    Array<u32> degrees_;
};

}  // namespace termsift
