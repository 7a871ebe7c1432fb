// A 64-bit hash of a whole document. Tables store it, so it must never change.
#pragma once

#include "support.hpp"

namespace termsift {

class StableHash {
public:
    StableHash() = default;
    StableHash(std::string_view text, u64 seed) : rest_(text), state_(seed ^ mix(text.size() ^ first, second)) {}

    std::size_t blocks_left() const { return rest_.size() / 16; }

    void step() {
        absorb(rest_.data());
        rest_.remove_prefix(16);
    }

    u64 finished() {
        while (blocks_left()) step();
        char last[16] = {};
        rest_.copy(last, rest_.size());
        absorb(last);
        return mix(state_, third);
    }

private:
    // The fractions of the square roots of 2, 3 and 5.
    static constexpr u64 first = 0x6A09E667F3BCC908, second = 0xBB67AE8584CAA73B, third = 0x3C6EF372FE94F82B;

    void absorb(const char* block) { state_ += mix(load<u64>(block) ^ first, load<u64>(block + 8) ^ state_ ^ second); }

    std::string_view rest_;
    u64 state_ = 0;
};

// Each step of a hash waits for the one before, so three thirds of the texts are hashed side by side.
inline Array<u64> stable_hashes(TextsView texts, const u64* seeds) {
    constexpr std::size_t lanes = 3;
    Array<u64> hashes(texts.size);
    std::size_t at[lanes], end[lanes];
    StableHash running[lanes];
    const auto start = [&](std::size_t lane) {
        if (at[lane] < end[lane]) running[lane] = StableHash(texts[at[lane]], seeds[at[lane]]);
    };
    const auto finish = [&](std::size_t lane) {
        hashes[at[lane]++] = running[lane].finished();
        start(lane);
    };
    for (std::size_t lane = 0; lane < lanes; ++lane) {
        at[lane] = texts.size * lane / lanes;
        end[lane] = texts.size * (lane + 1) / lanes;
        start(lane);
    }
    while (at[0] < end[0] && at[1] < end[1] && at[2] < end[2]) {
        auto [one, two, three] = running;
        for (std::size_t left = std::min({one.blocks_left(), two.blocks_left(), three.blocks_left()}); left; --left) {
            one.step(), two.step(), three.step();
        }
        running[0] = one, running[1] = two, running[2] = three;
        finish(one.blocks_left() == 0 ? 0 : two.blocks_left() == 0 ? 1 : 2);
    }
    for (std::size_t lane = 0; lane < lanes; ++lane) {
        while (at[lane] < end[lane]) finish(lane);
    }
    return hashes;
}

}  // namespace termsift
