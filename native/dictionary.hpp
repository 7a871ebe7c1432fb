// Numbers distinct strings in order of first sight.
#pragma once

#include <algorithm>
#include <stdexcept>

#include "keys.hpp"

namespace termsift {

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
    void clear() {
        std::fill(slots_.begin(), slots_.end(), Slot{});
        recent_.clear();
        texts_ = {};
    }
    Texts release() { return std::exchange(*this, Dictionary()).texts_; }

    u32 intern(std::string_view text) { return intern(Key::of(text), text); }
    u32 intern(const Key& key, const std::string_view& text) { return find<true>(key, text); }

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
        queue.missed.resize(queue.size + 1);
        u32* const missed = queue.missed.data();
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
        texts_.push(key.tail == Key::hashed ? text : key.text());
        if (size() * 3 > slots_.size() * 2) grow(slots_);
        return id;
    }

    Array<Slot> slots_;
    Array<Slot> recent_;  // the last key of each hash, small enough to stay in the processor's cache
    Texts texts_;
};

}  // namespace termsift
