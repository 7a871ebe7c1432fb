// The parts of a hash table of strings, which the dictionary and the lexicon share.
#pragma once

#include "support.hpp"

namespace termsift {

// A string of up to 12 bytes is its own key, so looking it up touches one cache line.
// A longer one is keyed by a hash, and compared in full.
struct Key {
    static constexpr std::size_t inline_size = 12;
    static constexpr u32 hashed = 0xFFFFFFFF;  // never the bytes of UTF-8, nor of a phrase

    u64 head;
    u32 tail;
    u32 hash;

    static Key of(u64 head, u32 tail) {
        return {head, tail, static_cast<u32>(mix(head ^ 0xFF51AFD7ED558CCD, tail ^ 0x9E3779B97F4A7C15))};
    }

    // The head is neither all zeros nor all ones, which a lexicon's slots have other uses for.
    static Key of_hash(u64 hash) { return of(hash >> 1 | 1, hashed); }

    static Key of(std::string_view text) {
        const char* bytes = text.data();
        const std::size_t size = text.size();
        u64 state = size;
        if (size > inline_size) {
            for (std::size_t at = 0; at + 8 < size; at += 8) state = mix(state ^ load<u64>(bytes + at), 0xC4CEB9FE1A85EC53);
            return of_hash(mix(state ^ load<u64>(bytes + size - 8), 0xC4CEB9FE1A85EC53));
        }
        // Zeros pad an inline key, so they cannot also end it.
        if (size == 0 || text.back() == 0) return of_hash(state);
        // Loads that overlap take the place of a copy of unknown length.
        if (size >= 8) return of(load<u64>(bytes), static_cast<u32>(u64{load<u32>(bytes + size - 4)} >> 8 * (12 - size)));
        if (size >= 4) return of(load<u32>(bytes) | u64{load<u32>(bytes + size - 4)} << 8 * (size - 4), 0);
        const auto byte = [&](std::size_t at) { return u64{static_cast<u8>(bytes[at])} << 8 * at; };
        return of(byte(0) | byte(size / 2) | byte(size - 1), 0);
    }

    // It is never 0.
    u64 wide_hash() const { return mix(head ^ 0xFF51AFD7ED558CCD, tail ^ 0x9E3779B97F4A7C15) | 1; }

    // Of a key that is not hashed.
    std::string_view text() const {
        std::string_view bytes(reinterpret_cast<const char*>(this), inline_size);
        while (bytes.back() == 0) bytes.remove_suffix(1);
        return bytes;
    }
};

// Keys that wait to be looked up together, so that their cache misses overlap.
struct KeyQueue {
    static constexpr std::size_t slack = 48;  // keys that may be read past the last

    explicit KeyQueue(std::size_t capacity) : keys(capacity + slack), texts(capacity) {}

    void push(std::string_view text) {
        keys[size] = Key::of(text);
        if (keys[size].tail == Key::hashed) {
            texts[size] = text;
            hashed.push_back(static_cast<u32>(size));
        }
        ++size;
    }

    std::size_t size = 0;
    std::vector<Key> keys;
    std::vector<std::string_view> texts;  // set only for hashed keys
    Array<u32> hashed;                    // their places
    Array<u32> missed;                    // the places of those that a first look did not find
};

struct Slot {
    u64 head;
    u32 tail;
    u32 id;
    bool empty() const { return (head | tail) == 0; }
    bool has(const Key& key) const { return ((head ^ key.head) | (tail ^ key.tail)) == 0; }
};

// Doubles a table in place. A slot either stays near where it is or moves to the new half.
inline void grow(Array<Slot>& slots) {
    const std::size_t old_size = slots.size(), mask = old_size * 2 - 1;
    // The slots before the first gap may have wrapped around, so they are placed last.
    std::vector<Slot> first;
    for (Slot* slot = slots.data(); !slot->empty(); ++slot) first.push_back(std::exchange(*slot, Slot{}));
    slots.resize(old_size * 2, Slot{});
    const auto place = [&](const Slot slot) {
        std::size_t at = Key::of(slot.head, slot.tail).hash & mask;
        while (!slots[at].empty()) at = (at + 1) & mask;
        slots[at] = slot;
    };
    const auto is_used = [&](std::size_t at) { return !slots[at].empty(); };
    for_each_passing(old_size, is_used, [&](std::size_t at) { place(std::exchange(slots[at], Slot{})); });
    for (const Slot& slot : first) place(slot);
}

}  // namespace termsift
