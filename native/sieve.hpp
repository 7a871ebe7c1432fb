// Hashed counters of n-grams. N-grams that share a counter add up in it, so it is an upper bound for each.
#pragma once

#include "support.hpp"

namespace termsift {

struct Sieve {
    static constexpr u32 full = 1u << 14;

    std::size_t shortest, longest;
    const u32* word_hashes;
    std::size_t counter_count;

    // Each n-gram adds the weight of its piece, up to `full`. Any `allowed` are as `Phrases::number` takes them.
    // `counters` are those from `first` on, and have one more for all that is not counted.
    void add(IdsView words, const u32* weights, const u8* allowed, u32 first, u16* counters, u32 size) const {
        each(words, [=](std::size_t piece, std::size_t start, std::size_t n, u32* places, std::size_t count) {
            const u32 weight = std::min(weights[piece], full);
            for (std::size_t i = 0; i < count; ++i) places[i] = std::min(places[i] - first, size);
            for (std::size_t i = 0; allowed && i < count; ++i) places[i] = allowed[start + i] >> (n - 1) & 1 ? places[i] : size;
            for (std::size_t i = 0; i < count; ++i) counters[places[i]] = static_cast<u16>(std::min(counters[places[i]] + weight, full));
        });
    }

    // `is_full` has a bit for each counter. The result is what `Phrases::number` takes.
    Array<u8> passing(IdsView words, const u8* is_full) const {
        Array<u8> wanted(static_cast<std::size_t>(words.offsets[words.size]), 0);
        each(words, [&](std::size_t, std::size_t start, std::size_t n, const u32* places, std::size_t count) {
            u8* const bits = wanted.data() + start;
            for (std::size_t i = 0; i < count; ++i) bits[i] |= (is_full[places[i] / 8] >> places[i] % 8 & 1) << (n - 1);
        });
        return wanted;
    }

private:
    // Gives the counters of all the n-grams of each length in each piece.
    template <class Visit>
    void each(IdsView words, Visit visit) const {
        const auto total = static_cast<std::size_t>(words.offsets[words.size]);
        Array<u32> hashes(total), states, places;
        for (std::size_t i = 0; i < total; ++i) hashes[i] = word_hashes[words.ids[i]];
        for (std::size_t piece = 0; piece < words.size; ++piece) {
            const auto start = static_cast<std::size_t>(words.offsets[piece]), size = static_cast<std::size_t>(words.offsets[piece + 1]) - start;
            states.clear();
            states.resize(size, 0);
            places.resize(size);
            for (std::size_t n = 1; n <= std::min(longest, size); ++n) {
                const std::size_t count = size - n + 1;
                const u32* const last = hashes.data() + start + n - 1;
                for (std::size_t i = 0; i < count; ++i) states[i] = ((states[i] << 13 | states[i] >> 19) ^ last[i]) * 0x9E3779B1;
                if (n < shortest) continue;
                for (std::size_t i = 0; i < count; ++i) places[i] = static_cast<u32>(u64{states[i]} * counter_count >> 32);
                visit(piece, start, n, places.data(), count);
            }
        }
    }
};

}  // namespace termsift
