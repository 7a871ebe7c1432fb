// Numbers distinct strings in order of first sight.
#pragma once

#include <algorithm>
#include <stdexcept>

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

    static Key of(std::string_view text) {
        const char* bytes = text.data();
        const std::size_t size = text.size();
        u64 state = size;
        if (size > inline_size) {
            for (std::size_t at = 0; at + 8 < size; at += 8) state = mix(state ^ load<u64>(bytes + at), 0xC4CEB9FE1A85EC53);
            return of(mix(state ^ load<u64>(bytes + size - 8), 0xC4CEB9FE1A85EC53), hashed);
        }
        // Zeros pad an inline key, so they cannot also end it.
        if (size == 0 || text.back() == 0) return of(state, hashed);
        // Loads that overlap take the place of a copy of unknown length.
        if (size >= 8) return of(load<u64>(bytes), static_cast<u32>(u64{load<u32>(bytes + size - 4)} >> 8 * (12 - size)));
        if (size >= 4) return of(load<u32>(bytes) | u64{load<u32>(bytes + size - 4)} << 8 * (size - 4), 0);
        const auto byte = [&](std::size_t at) { return u64{static_cast<u8>(bytes[at])} << 8 * at; };
        return of(byte(0) | byte(size / 2) | byte(size - 1), 0);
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
};

class Dictionary {
public:
    explicit Dictionary(std::size_t expected = 0) {
        std::size_t capacity = 64;
        while (capacity < expected * 2) capacity *= 2;
        slots_.resize(capacity, Slot{});
    }

    std::size_t size() const { return texts_.size(); }
    const Texts& texts() const { return texts_; }
    std::size_t bytes() const { return slots_.bytes() + texts_.bytes(); }
    void drop_index() { slots_ = Array<Slot>(); }  // only `texts` and `release` work afterwards
    Texts release() { return std::exchange(*this, Dictionary()).texts_; }

    u32 intern(std::string_view text) { return find<true>(Key::of(text), text); }

    // Changes nothing, so threads may share it. A string that is absent gets the largest number.
    Array<u32> find_all(TextsView texts) const {
        const std::size_t mask = slots_.size() - 1;
        Array<u32> ids(texts.size, 0xFFFFFFFF);
        for (std::size_t i = 0; i < texts.size; ++i) {
            prefetch(&slots_[Key::of(texts[std::min(i + lookahead, texts.size - 1)]).hash & mask]);
            const Key key = Key::of(texts[i]);
            for (std::size_t at = key.hash & mask; !slots_[at].empty(); at = (at + 1) & mask) {
                if (!slots_[at].has(key) || (key.tail == Key::hashed && texts_[slots_[at].id] != texts[i])) continue;
                ids[i] = slots_[at].id;
                break;
            }
        }
        return ids;
    }

    Array<u32> intern_all(TextsView texts) {
        constexpr std::size_t step = 2048;
        Array<u32> ids(texts.size);
        KeyQueue queue(step);
        for (std::size_t start = 0; start < texts.size; start += step) {
            for (std::size_t i = start; i < std::min(start + step, texts.size); ++i) queue.push(texts[i]);
            intern_all(queue, ids.data() + start);
        }
        return ids;
    }

    // Empties the queue. Each pass is free of branches that depend on a cache miss.
    void intern_all(KeyQueue& queue, u32* ids) {
        if (recent_.size() == 0) recent_.resize(recent_size, Slot{});
        const Key* const keys = queue.keys.data();
        Slot* const recent = recent_.data();
        missed_.resize(queue.size + 1);
        u32* const missed = missed_.data();
        std::size_t misses = 0;
        const auto is_missed = [=](std::size_t i) {
            prefetch(recent, keys[i + KeyQueue::slack].hash % recent_size);
            const Slot slot = recent[keys[i].hash % recent_size];
            ids[i] = slot.id;
            return !slot.has(keys[i]);
        };
        // Asked for here, the slots arrive while the other keys are tried.
        for_each_passing(queue.size, is_missed, [&, slots = slots_.data(), mask = slots_.size() - 1](std::size_t i) {
            missed[misses++] = static_cast<u32>(i);
            prefetch_far(slots + (keys[i].hash & mask));
            prefetch_far(slots + ((keys[i].hash + 2) & mask));
        });
        for (std::size_t m = 0; m < misses; ++m) {
            const u32 i = missed[m];
            ids[i] = find<false>(keys[i], queue.texts[i]);
            recent[keys[i].hash % recent_size] = {keys[i].head, keys[i].tail, ids[i]};
        }
        // So far a hashed key was trusted. Now its text is compared.
        for (const u32 i : queue.hashed) prefetch(&texts_.offsets[ids[i]]);
        for (const u32 i : queue.hashed) prefetch(texts_[ids[i]].data());
        for (const u32 i : queue.hashed) {
            if (texts_[ids[i]] != queue.texts[i]) ids[i] = intern(queue.texts[i]);
        }
        queue.hashed.clear();
        queue.size = 0;
    }

private:
    static constexpr std::size_t lookahead = 32;
    static constexpr std::size_t recent_size = 1 << 15;

    struct Slot {
        u64 head;
        u32 tail;
        u32 id;
        bool empty() const { return (head | tail) == 0; }
        bool has(const Key& key) const { return ((head ^ key.head) | (tail ^ key.tail)) == 0; }
    };

    template <bool compare_texts>
    u32 find(const Key& key, const std::string_view& text) {
        const std::size_t mask = slots_.size() - 1;
        for (std::size_t at = key.hash & mask;; at = (at + 1) & mask) {
            const Slot& slot = slots_[at];
            if (slot.has(key) && (!compare_texts || key.tail != Key::hashed || texts_[slot.id] == text)) return slot.id;
            if (slot.empty()) return insert(at, key, text);
        }
    }

    u32 insert(std::size_t at, const Key& key, std::string_view text) {
        if (size() >= 0x7FFFFFFF) throw std::length_error("more than 2^31 distinct terms in one worker");
        const u32 id = static_cast<u32>(size());
        slots_[at] = {key.head, key.tail, id};
        if (key.tail != Key::hashed) {
            text = {reinterpret_cast<const char*>(&key), Key::inline_size};
            while (text.back() == 0) text.remove_suffix(1);
        }
        texts_.push(text);
        if (size() * 3 > slots_.size() * 2) grow();
        return id;
    }

    // Doubles the table in place. A slot either stays near where it is or moves to the new half.
    void grow() {
        const std::size_t old_size = slots_.size(), mask = old_size * 2 - 1;
        // The slots before the first gap may have wrapped around, so they are placed last.
        std::vector<Slot> first;
        for (Slot* slot = slots_.data(); !slot->empty(); ++slot) first.push_back(std::exchange(*slot, Slot{}));
        slots_.resize(old_size * 2, Slot{});
        const auto place = [&](const Slot slot) {
            std::size_t at = Key::of(slot.head, slot.tail).hash & mask;
            while (!slots_[at].empty()) at = (at + 1) & mask;
            slots_[at] = slot;
        };
        for (std::size_t at = first.size(); at < old_size; ++at) {
            if (!slots_[at].empty()) place(std::exchange(slots_[at], Slot{}));
        }
        for (const Slot& slot : first) place(slot);
    }

    Array<Slot> slots_;
    Array<Slot> recent_;  // the last key of each hash, small enough to stay in the processor's cache
    Array<u32> missed_;
    Texts texts_;
};

}  // namespace termsift
