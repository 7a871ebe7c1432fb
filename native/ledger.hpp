// The counts of one class's terms.
//
// There is no hash table of pairs. Documents wait until they are many, and are then counted in one array that is
// indexed by term. Memory follows the non-zero cells, whatever the number of classes.
#pragma once

#include "support.hpp"

namespace termsift {

struct SmallCell {
    u32 term;
    u16 documents, occurrences;
};

// Documents that are not yet counted.
struct Bundle {
    static constexpr u32 most_documents = 0xFFFE;

    Array<u32> items;  // for each, its length and then its term ids
    u32 documents = 0;
};

// Four bytes a term, so that millions stay in cache: the last document that had it, and then as `Ledger::counts_`.
// It is all zeros between uses.
using Scratch = Array<u32>;

// A term may have several cells here, which add.
class Ledger {
public:
    std::size_t term_count() const { return terms_.size(); }
    std::size_t cell_count() const { return terms_.size() + carried_.size(); }
    std::size_t bytes() const { return terms_.bytes() + counts_.bytes() + carried_.bytes(); }

    template <class Visit>
    void each(Visit visit) const {
        for (std::size_t i = 0; i < terms_.size(); ++i) visit(SmallCell{terms_[i], static_cast<u16>(counts_[i] >> 8), static_cast<u16>(counts_[i] & 0xFF)});
        for (const SmallCell& cell : carried_) visit(cell);
    }

    void add(std::vector<Bundle> bundles, Scratch& scratch) {
        for (auto bundle = bundles.begin(); bundle != bundles.end();) {
            load(scratch.data());
            for (u32 documents = 0; bundle != bundles.end() && documents + bundle->documents <= Bundle::most_documents; ++bundle) {
                count(*bundle, documents, scratch.data());
                *bundle = {};
            }
            unload(scratch);
        }
    }

private:
    static constexpr std::size_t lookahead = 96;
    static constexpr u32 before_any_document = 0xFFFFu << 16;

    void load(u32* scratch) const {
        const u32* const terms = terms_.data();
        for (std::size_t i = 0, size = terms_.size(); i < size; ++i) {
            prefetch(scratch, terms[std::min(i + lookahead, size - 1)]);
            scratch[terms[i]] = before_any_document | counts_[i];
        }
    }

    // Numbers the documents on from `document`.
    void count(const Bundle& bundle, u32& document, u32* scratch) {
        for (const u32 *at = bundle.items.begin(), *const end = bundle.items.end(); at != end;) {
            const std::size_t length = *at++, ahead = std::min<std::size_t>(lookahead, end - at - length);
            const auto count_and_tell_if_new = [this, scratch, at, ahead, stamp = ++document](std::size_t i) {
                prefetch(scratch, at[i + ahead]);
                u32 entry = scratch[at[i]];
                if ((entry & 0xFF) == 0xFF) {
                    carried_.push_back({at[i], static_cast<u16>(entry >> 8 & 0xFF), 0xFF});
                    entry &= 0xFFFF0000;
                }
                scratch[at[i]] = (stamp << 16 | (entry & 0xFFFF)) + (u32{entry >> 16 != stamp} << 8) + 1;
                return entry == 0;
            };
            const std::size_t known = terms_.size();
            terms_.resize(known + length);
            u32* fresh = terms_.data() + known;
            for_each_passing(length, count_and_tell_if_new, [&](std::size_t i) { *fresh++ = at[i]; });
            terms_.resize(static_cast<std::size_t>(fresh - terms_.data()));
            at += length;
        }
    }

    void unload(Scratch& scratch) {
        if (terms_.size() > std::max(sorted_ * 2, scratch.size() / 16)) sort_terms(scratch.data());
        counts_.resize(terms_.size());
        u16* count = counts_.data();
        for (const u32 term : terms_) *count++ = static_cast<u16>(std::exchange(scratch[term], 0));
    }

    // In order, they walk through the scratch array rather than jump about in it.
    void sort_terms(const u32* scratch) {
        u32 *term = terms_.data(), *const end = terms_.end();
        for (u32 id = 0; term < end; ++id) {
            *term = id;
            term += scratch[id] != 0;
        }
        sorted_ = terms_.size();
    }

    Array<u32> terms_;
    Array<u16> counts_;         // for each of `terms_`, a byte of documents and a byte of occurrences
    Array<SmallCell> carried_;  // what those bytes held each time that they were full
    std::size_t sorted_ = 0;    // how many of the first terms are in order
};

}  // namespace termsift
