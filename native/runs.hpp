// Hashes of whole documents and of runs of words, from the hashes of the words.
#pragma once

#include "support.hpp"

namespace termsift {

struct WordHashes {
    const u64* words;
    const i64* offsets;  // of each field of each document
    std::size_t pieces, fields;

    // Two for each document.
    Array<u64> of_documents() const {
        Array<u64> hashes;
        for (std::size_t piece = 0; piece < pieces;) {
            u64 first = 0, second = 0;
            const auto absorb = [&](u64 word) {
                first = rotated(first ^ word, 29) * odd;
                second = rotated(second + word, 37) * other_odd;
            };
            for (const std::size_t end = piece + fields; piece < end; ++piece) {
                for (i64 at = offsets[piece]; at < offsets[piece + 1]; ++at) {
                    if (words[at]) absorb(words[at]);
                }
                absorb(odd);
            }
            hashes.push_back(scrambled(first));
            hashes.push_back(scrambled(second));
        }
        return hashes;
    }

    struct Runs {
        Array<u64> hashes;
        Array<u32> places;  // in the document, times two, and plus one unless it is the first such run there
        Array<i64> offsets = Array<i64>(1, 0);
    };

    // Every `length` words in a row within a field.
    Runs runs(std::size_t length) const {
        Runs found;
        found.hashes.reserve(static_cast<std::size_t>(offsets[pieces]));
        found.places.reserve(found.hashes.bytes() / sizeof(u64));
        u64 oldest_weight = 1;
        for (std::size_t i = 1; i < length; ++i) oldest_weight *= odd;
        Array<u64> seen;
        for (std::size_t piece = 0; piece < pieces;) {
            const i64 first = offsets[piece];
            const std::size_t before = found.hashes.size();
            for (const std::size_t end = piece + fields; piece < end; ++piece) {
                u64 state = 0;
                for (i64 at = offsets[piece], start = at + 1 - static_cast<i64>(length); at < offsets[piece + 1]; ++at, ++start) {
                    state = state * odd + words[at];
                    if (start < offsets[piece]) continue;
                    found.hashes.push_back(scrambled(state));
                    found.places.push_back(static_cast<u32>(start - first) * 2);
                    state -= words[start] * oldest_weight;
                }
            }
            mark_repeats(found.hashes.data() + before, found.places.data() + before, found.hashes.size() - before, seen);
            found.offsets.push_back(static_cast<i64>(found.hashes.size()));
        }
        return found;
    }

private:
    static constexpr u64 odd = 0x9E3779B97F4A7C15, other_odd = 0xC4CEB9FE1A85EC53;

    static u64 rotated(u64 bits, int count) { return bits << count | bits >> (64 - count); }
    static u64 scrambled(u64 state) { return (state ^ state >> 32) * other_odd; }

    static void mark_repeats(const u64* hashes, u32* places, std::size_t count, Array<u64>& seen) {
        int shift = 60;
        while (u64{1} << (64 - shift) < count * (count < 4096 ? 8 : 2)) --shift;
        const std::size_t mask = ~u64{0} >> shift;
        seen.clear();
        seen.resize(mask + 1, 0);
        for (std::size_t i = 0; i < count; ++i) {
            const u64 key = hashes[i] | 1;
            std::size_t slot = key >> shift;
            while (seen[slot] && seen[slot] != key) slot = (slot + 1) & mask;
            places[i] += std::exchange(seen[slot], key) != 0;
        }
    }
};

}  // namespace termsift
