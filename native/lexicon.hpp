// Numbers spellings for all the threads of a run, and remembers the term of each.
//
// Threads find and add words side by side. Only growing stops the others.
#pragma once

#include <mutex>
#include <shared_mutex>
#include <stdexcept>
#include <thread>

#include "keys.hpp"
#include "unicode.hpp"

namespace termsift {

class Lexicon {
public:
    // Set on the id of a spelling that may not be its own term.
    static constexpr u32 respelled = 0x80000000;
    // In the place of a term's id.
    static constexpr u32 dropped = 0xFFFFFFFF, unknown = 0xFFFFFFFE;

    struct Index {
        const Slot* slots;
        std::size_t mask;
        const Slot* slot(const Key& key, u32 step = 0) const { return slots + ((key.hash + step) & mask); }
    };

    // Unless `respells_ascii`, an ASCII spelling is its own term.
    explicit Lexicon(bool respells_ascii) : respells_ascii_(respells_ascii) {}

    // While it is held, nothing moves. It must not be held during `add`.
    std::shared_lock<std::shared_mutex> hold() const {
        const std::lock_guard turn(turnstile_);  // or readers would keep a thread that must grow it waiting
        return std::shared_lock(moving_);
    }

    bool respells_ascii() const { return respells_ascii_; }

    // These two may be called at any time.
    std::size_t size() const { return size_.load(); }
    std::size_t bytes() const { return bytes_.load(); }

    // The others need it held. While threads add, only the ids that they were given have texts.
    TextsView words() const { return {words_.data.data(), words_.offsets.data(), size()}; }
    Index index() const { return {slots_.data(), slots_.size() - 1}; }
    u32 term_of(u32 id) const { return atomic(terms_[id]).load(std::memory_order_acquire); }
    void define(u32 id, u32 term) { atomic(terms_[id]).store(term, std::memory_order_release); }
    void expect_term(u32 id) const { prefetch(terms_.data(), id); }

    // Empties the queue. Calls `absent(i)` for each key that it gives no id.
    template <class Absent>
    void find_all(KeyQueue& queue, u32* ids, Absent absent) const {
        const Key* const keys = queue.keys.data();
        const Index table = index();
        const auto is_missed = [=](std::size_t i) {
            prefetch(table.slot(keys[i + 16]));
            const Slot slot = read(*table.slot(keys[i]));
            ids[i] = slot.id;
            return !slot.has(keys[i]);
        };
        queue.missed.resize(queue.size);
        u32* const missed = queue.missed.data();
        std::size_t misses = 0;
        for_each_passing(queue.size, is_missed, [&](std::size_t i) {
            missed[misses++] = static_cast<u32>(i);
            prefetch_far(table.slot(keys[i], 3));
        });
        // The other keys all take one step at a time, so that no branch depends on how far one has to go.
        for (u32 step = 0; misses; ++step) {
            const std::size_t count = std::exchange(misses, 0);
            for (std::size_t m = 0; m < count; ++m) {
                const u32 i = missed[misses] = missed[m];
                const Slot slot = read(*table.slot(keys[i], step));
                ids[i] = slot.head ? slot.id : unknown;
                misses += (slot.head != 0) & !slot.has(keys[i]);
                if (slot.head == 0 && keys[i].tail != Key::hashed) absent(i);
            }
        }
        // So far a hashed key was trusted. Now its text is compared.
        for (const u32 i : queue.hashed) prefetch(words_.offsets.data(), ids[i] & ~respelled);
        for (const u32 i : queue.hashed) {
            if (ids[i] != unknown) prefetch(text_of(ids[i]).data());
        }
        for (const u32 i : queue.hashed) {
            if (ids[i] != unknown && text_of(ids[i]) == queue.texts[i]) continue;
            if ((ids[i] = find(keys[i], queue.texts[i])) == unknown) absent(i);
        }
        queue.hashed.clear();
        queue.size = 0;
    }

    // The ids of some words, which need not be new. A word that two threads add at once leaves an id unused.
    Array<u32> add(TextsView words) {
        Array<u32> ids(words.size), fresh;
        std::size_t text_size = 0;
        const auto expect = [&](std::size_t i) { prefetch(index().slot(Key::of(words[i]))); };
        {
            const auto held = hold();
            for (std::size_t i = 0; i < words.size; ++i) {
                expect(std::min(i + 16, words.size - 1));
                if ((ids[i] = find(Key::of(words[i]), words[i])) != unknown) continue;
                fresh.push_back(static_cast<u32>(i));
                text_size += words[i].size();
            }
        }
        if (fresh.size() == 0) return ids;
        auto [id, start] = reserve(fresh.size(), text_size);
        const auto held = hold();
        for (std::size_t place = 0; place < fresh.size(); ++place) {
            expect(fresh[std::min(place + 16, fresh.size() - 1)]);
            const u32 i = fresh[place];
            const std::string_view word = words[i];
            std::memcpy(&words_.data[start], word.data(), word.size());
            start += word.size();
            if (i != fresh.back()) words_.offsets[id + 1] = static_cast<i64>(start);
            terms_[id] = unknown;
            ids[i] = insert(word, id++ | (respells_ascii_ || !is_ascii(word) ? respelled : 0));
        }
        return ids;
    }

    // The same without the flag, and faster where most of the words are known.
    Array<u32> number(TextsView words) {
        constexpr std::size_t step = 512;
        Array<u32> ids(words.size), places;
        Texts absent;
        KeyQueue queue(step);
        for (std::size_t start = 0; start < words.size; start += step) {
            const auto held = hold();
            for (std::size_t i = start; i < std::min(start + step, words.size); ++i) {
                queue.push(words[i]);
                prefetch_far(index().slot(queue.keys[i - start]));
            }
            find_all(queue, ids.data() + start, [&](std::size_t i) {
                places.push_back(static_cast<u32>(start + i));
                absent.push(words[start + i]);
            });
        }
        const Array<u32> added = add(absent.view());
        for (std::size_t i = 0; i < places.size(); ++i) ids[places[i]] = added[i];
        for (u32& id : ids) id &= ~respelled;
        return ids;
    }

    // Hands over the text of each id, and starts a new numbering. No other thread may be using it.
    Texts release() {
        slots_ = Array<Slot>(64, Slot{});
        terms_ = {};
        size_ = bytes_ = 0;
        return std::exchange(words_, Texts());
    }

private:
    static constexpr u64 being_written = ~u64{0};

    // A slot's head is written last, so a head that matches vouches for the rest.
    static Slot read(const Slot& slot) {
        const u64 head = atomic(slot.head).load(std::memory_order_acquire);
        return {head, atomic(slot.tail).load(std::memory_order_relaxed), atomic(slot.id).load(std::memory_order_relaxed)};
    }

    std::string_view text_of(u32 id) const { return words()[id & ~respelled]; }

    bool holds(const Slot& slot, const Key& key, std::string_view text) const {
        return slot.has(key) && (key.tail != Key::hashed || text_of(slot.id) == text);
    }

    u32 find(const Key& key, std::string_view text) const {
        for (u32 step = 0;; ++step) {
            const Slot slot = read(*index().slot(key, step));
            if (holds(slot, key, text)) return slot.id;
            if (slot.head == 0) return unknown;
        }
    }

    u32 insert(std::string_view word, u32 id) {
        const Key key = Key::of(word);
        const std::size_t mask = slots_.size() - 1;
        for (std::size_t at = key.hash & mask;; at = (at + 1) & mask) {
            Slot slot = read(slots_[at]);
            if (slot.head == 0 && atomic(slots_[at].head).compare_exchange_strong(slot.head, being_written)) {
                atomic(slots_[at].tail).store(key.tail, std::memory_order_relaxed);
                atomic(slots_[at].id).store(id, std::memory_order_relaxed);
                atomic(slots_[at].head).store(key.head, std::memory_order_release);
                return id;
            }
            while ((slot = read(slots_[at])).head == being_written) std::this_thread::yield();
            if (holds(slot, key, word)) return slot.id;
        }
    }

    // The first of some new ids, and where their text goes.
    std::pair<u32, std::size_t> reserve(std::size_t count, std::size_t text_size) {
        const std::lock_guard turn(turnstile_);
        const std::size_t first = size_, start = words_.data.size(), last = first + count, end = start + text_size;
        if (last >= 0x7FFFFFF0) throw std::length_error("more than 2^31 distinct words at once");
        if (last * 3 > slots_.size() * 2 || last > terms_.size() || end > words_.data.bytes()) {
            const std::unique_lock alone(moving_);
            while (last * 3 > slots_.size() * 2) grow(slots_);
            terms_.resize(slots_.size() * 2 / 3);
            words_.offsets.reserve(terms_.size() + 1);
            words_.data.reserve(std::max(end + end / 2, words_.data.bytes()));
        }
        words_.data.resize(end);
        words_.offsets.resize(last + 1);
        words_.offsets[last] = static_cast<i64>(end);
        size_ = last;
        bytes_ = slots_.bytes() + end + last * (sizeof(i64) + sizeof(u32));
        return {static_cast<u32>(first), start};
    }

    const bool respells_ascii_;
    Array<Slot> slots_ = Array<Slot>(64, Slot{});
    Texts words_;
    Array<u32> terms_;
    std::atomic<std::size_t> size_{0}, bytes_{0};
    mutable std::mutex turnstile_;
    mutable std::shared_mutex moving_;
};

}  // namespace termsift
