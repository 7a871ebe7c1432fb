// Brings the cells of a tally together by bucket.
#pragma once

#include <mutex>

#include "counts.hpp"
#include "tally.hpp"

namespace termsift {

class Shuffle {
public:
    Shuffle(const u16* bucket_of, std::size_t term_count, std::size_t bucket_count)
        : places_(term_count), members_(term_count), starts_(bucket_count + 1, 0) {
        for (std::size_t id = 0; id < term_count; ++id) places_[id] = {starts_.at(bucket_of[id] + std::size_t{1})++, bucket_of[id]};
        for (std::size_t bucket = 0; bucket < bucket_count; ++bucket) starts_[bucket + 1] += starts_[bucket];
        for (u32 id = 0; id < term_count; ++id) members_[starts_[places_[id].bucket] + places_[id].term] = id;
    }

    std::size_t term_count() const { return places_.size(); }

    // Empties a tally, whose class c becomes class `numbers[c]`. Threads may share the work by calling it together.
    void add(Tally& tally, const std::vector<u32>& numbers) {
        Share share{{}, std::vector<std::vector<Run>>(starts_.size() - 1)};
        u32 account;
        for (Ledger ledger; tally.take_last(account, ledger);) {
            std::vector<std::size_t> ends(starts_.size(), 0);
            ledger.each([&](SmallCell cell) { ++ends[places_[cell.term].bucket + 1]; });
            for (std::size_t bucket = 1; bucket < ends.size(); ++bucket) ends[bucket] += ends[bucket - 1];
            SmallCell* const cells = share.cells.emplace_back(ledger.cell_count()).data();
            const u32 number = account == Tally::classless ? no_class : numbers.at(Tally::class_of(account));
            for (std::size_t bucket = 0; bucket + 1 < ends.size(); ++bucket) {
                if (ends[bucket] == ends[bucket + 1]) continue;
                share.runs[bucket].push_back({cells + ends[bucket], cells + ends[bucket + 1], number, Tally::in_corpus(account)});
            }
            ledger.each([&](SmallCell cell) {
                const Place place = places_[cell.term];
                cells[ends[place.bucket]++] = {place.term, cell.documents, cell.occurrences};
            });
        }
        const std::lock_guard alone(adding_);
        shares_.push_back(std::move(share));
    }

    // Once all is added. The caller picks a `Count` that holds the sums.
    template <class Count>
    Counts<Count> counts(std::size_t bucket, TextsView texts) const {
        const std::size_t term_count = starts_.at(bucket + 1) - starts_[bucket];
        const u32* const members = members_.data() + starts_[bucket];
        std::vector<Run> runs;
        for (const Share& share : shares_) runs.insert(runs.end(), share.runs[bucket].begin(), share.runs[bucket].end());
        std::stable_sort(runs.begin(), runs.end(), [](const Run& a, const Run& b) { return a.number < b.number; });

        Counts<Count> sum;
        Array<Count> corpus(term_count * 2, 0);
        std::size_t cell_count = 0;
        for (const Run& run : runs) {
            cell_count += static_cast<std::size_t>(run.end - run.begin);
            for (const SmallCell* cell = run.begin; run.in_corpus && cell != run.end; ++cell) {
                corpus[cell->term * std::size_t{2}] += cell->documents;
                corpus[cell->term * std::size_t{2} + 1] += cell->occurrences;
            }
        }
        // Not every id is that of a term that was counted.
        Array<u32> kept_as(term_count);
        for (std::size_t term = 0; term < term_count; ++term) {
            prefetch(texts.offsets, members[std::min(term + 32, term_count - 1)]);
            prefetch(texts[members[std::min(term + 16, term_count - 1)]].data());
            if (corpus[term * 2] == 0) continue;
            kept_as[term] = static_cast<u32>(sum.terms.size());
            sum.terms.push(texts[members[term]]);
            sum.corpus.append(&corpus[term * 2], 2);
        }
        ClassSum<Count> cells(sum, sum.terms.size(), cell_count);
        for (auto run = runs.begin(); run != runs.end() && run->number != no_class; ++run) {
            for (const SmallCell* cell = run->begin; cell != run->end; ++cell) cells.add(kept_as[cell->term], cell->documents, cell->occurrences);
            if (run + 1 == runs.end() || run[1].number != run->number) cells.close(run->number);
        }
        return sum;
    }

private:
    static constexpr u32 no_class = 0xFFFFFFFF;

    struct Place {
        u32 term, bucket;  // the term's number within its bucket
    };
    // The cells of one ledger in one bucket.
    struct Run {
        const SmallCell *begin, *end;
        u32 number;
        bool in_corpus;
    };
    // What one thread gave.
    struct Share {
        std::vector<Array<SmallCell>> cells;
        std::vector<std::vector<Run>> runs;
    };

    Array<Place> places_;
    Array<u32> members_;  // the ids in each bucket
    std::vector<u32> starts_;
    std::vector<Share> shares_;
    std::mutex adding_;
};

}  // namespace termsift
