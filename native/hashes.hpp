// A 64-bit hash of a whole document. Tables store it, so it must never change.
#pragma once

#include "support.hpp"

namespace termsift {

inline u64 stable_hash(std::string_view text, u64 seed) {
    // The fractions of the square roots of 2, 3 and 5.
    constexpr u64 first = 0x6A09E667F3BCC908, second = 0xBB67AE8584CAA73B, third = 0x3C6EF372FE94F82B;
    u64 state = seed ^ mix(text.size() ^ first, second);
    const auto absorb = [&](const char* block) { state += mix(load<u64>(block) ^ first, load<u64>(block + 8) ^ state ^ second); };
    for (; text.size() >= 16; text.remove_prefix(16)) absorb(text.data());
    char last[16] = {};
    text.copy(last, text.size());
    absorb(last);
    return mix(state, third);
}

}  // namespace termsift
