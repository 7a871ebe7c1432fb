// Turns term ids into counts per (term, class).
//
// There is no hash table of pairs. Each class queues its documents, and a full queue is counted
// in one array indexed by term. Memory follows the non-zero cells, whatever the number of classes.
#pragma once

#include <algorithm>

#include "support.hpp"

namespace termsift {

struct SmallCell {
    u32 term;
    u16 documents, occurrences;
};

// The documents of one class, or of none. A term may have several cells here, which add.
struct Ledger {
    Array<u32> queue;  // documents not yet counted: for each, its length and then its term ids
    u32 queued_documents = 0;
    Array<u32> terms;
    std::size_t sorted = 0;     // how many of the first terms are in order
    Array<u16> counts;          // for each of `terms`, a byte of documents and a byte of occurrences
    Array<SmallCell> carried;   // what those bytes held each time that they were full

    std::size_t cell_count() const { return terms.size() + carried.size(); }
};

// A document is in exactly one `first` ledger or in the classless one, so those add up to the corpus.
struct Ledgers {
    struct Class {
        Ledger first, further;
    };
    std::vector<Class> classes;
    Ledger classless;

    template <class Visit>
    void each(Visit visit) {
        visit(classless);
        for (Class& own : classes) visit(own.first), visit(own.further);
    }
};

class Tally {
public:
    std::size_t term_count() const { return scratch_.size(); }

    void allow_terms(std::size_t count) {
        if (count > scratch_.size()) scratch_.resize(count, 0);
    }

    void add(const u32* ids, std::size_t count, const std::vector<u32>& classes) {
        if (count == 0) return;
        if (classes.empty()) enqueue(ledgers_.classless, ids, count);
        for (std::size_t i = 0; i < classes.size(); ++i) {
            if (classes[i] >= ledgers_.classes.size()) ledgers_.classes.resize(classes[i] + std::size_t{1});
            Ledgers::Class& own = ledgers_.classes[classes[i]];
            enqueue(i == 0 ? own.first : own.further, ids, count);
        }
    }

    // What it holds now, and what its cells will take beside that while they are shuffled.
    std::size_t bytes() {
        std::size_t total = scratch_.bytes();
        ledgers_.each([&](const Ledger& ledger) {
            total += sizeof ledger + ledger.queue.bytes() + ledger.terms.bytes() + ledger.counts.bytes() + ledger.carried.bytes();
            total += (ledger.cell_count() + ledger.queue.size() / 2) * sizeof(SmallCell);
        });
        return total;
    }

    Ledgers finish() {
        ledgers_.each([this](Ledger& ledger) {
            count_queue(ledger);
            ledger.queue = {};
        });
        return std::exchange(*this, Tally()).ledgers_;
    }

private:
    static constexpr std::size_t lookahead = 96;
    static constexpr u32 most_queued = 0xFFFE;
    static constexpr u32 before_the_queue = 0xFFFFu << 16;

    void enqueue(Ledger& ledger, const u32* ids, std::size_t count) {
        // Counting a queue also visits all the ledger's terms, so it waits until it is longer than they are.
        const bool long_enough = ledger.queue.size() + count >= std::max<std::size_t>(1024, ledger.terms.size() * 2);
        if (long_enough || ledger.queued_documents == most_queued) count_queue(ledger);
        ledger.queue.push_back(static_cast<u32>(count));
        ledger.queue.append(ids, count);
        ++ledger.queued_documents;
    }

    void count_queue(Ledger& ledger) {
        if (ledger.queue.size() == 0) return;
        u32* const scratch = scratch_.data();
        ledger.queue.resize(ledger.queue.size() + lookahead, 0);
        const u32* at = ledger.queue.begin();
        const u32* const known = ledger.terms.data();
        const std::size_t known_count = ledger.terms.size();
        for (std::size_t i = 0; i < known_count; ++i) {
            prefetch(scratch, known[std::min(i + lookahead, known_count - 1)]);
            scratch[known[i]] = before_the_queue | ledger.counts[i];
        }

        // New terms are written over the part of the queue that has been read.
        u32* fresh = ledger.queue.begin();
        for (u32 document = 1; document <= ledger.queued_documents; ++document) {
            const std::size_t length = *at++;
            const auto count_and_tell_if_new = [&, at, document](std::size_t i) {
                prefetch(scratch, at[i + lookahead]);
                u32 entry = scratch[at[i]];
                if ((entry & 0xFF) == 0xFF) {
                    ledger.carried.push_back({at[i], static_cast<u16>(entry >> 8 & 0xFF), 0xFF});
                    entry &= 0xFFFF0000;
                }
                scratch[at[i]] = (document << 16 | (entry & 0xFFFF)) + (u32{entry >> 16 != document} << 8) + 1;
                return entry == 0;
            };
            for_each_passing(length, count_and_tell_if_new, [&](std::size_t i) { *fresh++ = at[i]; });
            at += length;
        }
        ledger.terms.append(ledger.queue.begin(), static_cast<std::size_t>(fresh - ledger.queue.begin()));
        if (ledger.terms.size() > std::max(ledger.sorted * 3 / 2, scratch_.size() / 32)) sort_terms(ledger);
        ledger.counts.resize(ledger.terms.size());
        u16* count = ledger.counts.data();
        for (const u32 term : ledger.terms) *count++ = static_cast<u16>(std::exchange(scratch[term], 0));
        ledger.queue.clear();
        ledger.queued_documents = 0;
    }

    // In order, they walk through the scratch array rather than jump about in it.
    void sort_terms(Ledger& ledger) {
        u32* term = ledger.terms.data();
        const u32* const scratch = scratch_.data();
        for (u32 id = 0; term < ledger.terms.end(); ++id) {
            *term = id;
            term += scratch[id] != 0;
        }
        ledger.sorted = ledger.terms.size();
    }

    Ledgers ledgers_;
    // Four bytes a term, so that millions stay in cache: the last document that had it, then as `Ledger::counts`.
    Array<u32> scratch_;
};

}  // namespace termsift
