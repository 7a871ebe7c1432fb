// Turns term ids into counts per (term, class), for any number of threads.
//
// A thread takes a class's waiting documents and one of its ledgers, and counts without a lock.
// So a class has no more ledgers than there were threads that counted it at once.
#pragma once

#include <mutex>

#include "ledger.hpp"

namespace termsift {

class Tally {
public:
    // A document is in exactly one account that is `in_corpus`, so those add up to the corpus.
    static constexpr u32 classless = 0;
    static u32 account_of(u32 number, bool is_first) { return 2 * number + 1 + is_first; }
    static u32 class_of(u32 account) { return (account - 1) / 2; }
    static bool in_corpus(u32 account) { return account % 2 == 0; }

    std::size_t term_count() const { return term_count_; }
    std::size_t bytes() const { return bytes_; }

    // Document d has the classes `classes[codes[d]]`, and every id is below `term_count`.
    void add(IdsView documents, std::size_t term_count, const u32* codes, const std::vector<std::vector<u32>>& classes) {
        std::vector<u32> due;
        auto bundles = bundled(documents, codes, classes);
        std::unique_lock alone(mutex_);
        term_count_ = std::max<std::size_t>(term_count_, term_count);
        for (auto& [number, bundle] : bundles) {
            if (number >= accounts_.size()) accounts_.resize(number + std::size_t{1});
            Account& account = accounts_[number];
            account.waiting_items += bundle.items.size();
            bytes_ += bytes_of(bundle);
            account.waiting.push_back(std::move(bundle));
            if (is_due(account)) due.push_back(number);
        }
        for (const u32 number : due) {
            if (!is_due(accounts_[number])) continue;
            Work work = take(number);
            alone.unlock();
            Ledger ledger = counted(std::move(work));
            alone.lock();
            accounts_[number].ledgers.push_back(std::move(ledger));
        }
    }

    // Takes out a ledger with all that waits for it, until there is none. Threads may call it together, once none adds.
    bool take_last(u32& account, Ledger& ledger) {
        std::unique_lock alone(mutex_);
        while (!accounts_.empty() && accounts_.back().ledgers.empty() && accounts_.back().waiting.empty()) accounts_.pop_back();
        if (accounts_.empty()) return false;
        Work work = take(account = static_cast<u32>(accounts_.size() - 1));
        alone.unlock();
        ledger = counted(std::move(work));
        return true;
    }

private:
    struct Account {
        std::vector<Bundle> waiting;
        std::size_t waiting_items = 0;
        std::vector<Ledger> ledgers;  // that no thread has
        std::size_t terms = 0;        // of the ledger that was taken last
    };

    struct Work {
        Ledger ledger;
        std::vector<Bundle> bundles;
    };

    // With the cells that it may become.
    static std::size_t bytes_of(const Bundle& bundle) { return 64 + 2 * bundle.items.bytes(); }
    static std::size_t bytes_of(const Ledger& ledger) { return std::max(ledger.bytes(), ledger.cell_count() * sizeof(SmallCell)); }

    // Counting also visits all the terms of a ledger, so it waits until there are more tokens than those.
    static bool is_due(const Account& account) {
        const std::size_t terms = account.ledgers.empty() ? account.terms : account.ledgers.back().term_count();
        return account.waiting_items >= std::max<std::size_t>(1024, 2 * terms);
    }

    static std::vector<std::pair<u32, Bundle>> bundled(IdsView documents, const u32* codes, const std::vector<std::vector<u32>>& classes) {
        std::vector<u64> entries;  // an account, and then a document
        for (u64 d = 0; d < documents.size; ++d) {
            const std::vector<u32>& own = classes.at(codes[d]);
            if (documents.offsets[d] == documents.offsets[d + 1]) continue;
            if (own.empty()) entries.push_back(u64{classless} << 32 | d);
            for (std::size_t i = 0; i < own.size(); ++i) entries.push_back(u64{account_of(own[i], i == 0)} << 32 | d);
        }
        std::sort(entries.begin(), entries.end());
        const auto length = [&](u64 entry) { return static_cast<u32>(documents.offsets[u32(entry) + 1] - documents.offsets[u32(entry)]); };
        std::vector<std::pair<u32, Bundle>> bundles;
        for (auto first = entries.begin(), last = first; first != entries.end();) {
            auto& [account, bundle] = bundles.emplace_back(static_cast<u32>(*first >> 32), Bundle());
            std::size_t size = 0;
            for (; last != entries.end() && *last >> 32 == account && last - first < Bundle::most_documents; ++last) size += 1 + length(*last);
            bundle.items.reserve(size);
            for (; first != last; ++first, ++bundle.documents) {
                bundle.items.push_back(length(*first));
                bundle.items.append(documents.ids + documents.offsets[u32(*first)], length(*first));
            }
        }
        return bundles;
    }

    // With the lock.
    Work take(u32 number) {
        Account& account = accounts_[number];
        Work work{{}, std::exchange(account.waiting, {})};
        if (!account.ledgers.empty()) {
            work.ledger = std::move(account.ledgers.back());
            account.ledgers.pop_back();
            account.terms = work.ledger.term_count();
        }
        account.waiting_items = 0;
        return work;
    }

    // Without the lock.
    Ledger counted(Work work) {
        if (work.bundles.empty()) return std::move(work.ledger);
        Scratch scratch;
        {
            const std::lock_guard alone(mutex_);
            if (!scratches_.empty()) scratch = std::move(scratches_.back()), scratches_.pop_back();
        }
        std::size_t before = scratch.bytes() + bytes_of(work.ledger);
        for (const Bundle& bundle : work.bundles) before += bytes_of(bundle);
        scratch.resize(std::max<std::size_t>(scratch.size(), term_count_), 0);
        work.ledger.add(std::move(work.bundles), scratch);
        bytes_ += scratch.bytes() + bytes_of(work.ledger) - before;
        const std::lock_guard alone(mutex_);
        scratches_.push_back(std::move(scratch));
        return std::move(work.ledger);
    }

    std::mutex mutex_;
    std::vector<Account> accounts_;
    std::vector<Scratch> scratches_;  // that no thread has
    std::atomic<std::size_t> term_count_{0}, bytes_{0};
};

}  // namespace termsift
