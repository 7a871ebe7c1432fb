// Turns the ids of words into those of phrases: n-grams, perhaps told apart by their field.
#pragma once

#include <string>

#include "dictionary.hpp"

namespace termsift {

// A phrase is keyed by its field's number, if fields are told apart, and its words' ids.
// Its text is put together only when it is asked for.
class Phrases {
public:
    Phrases(std::size_t shortest, std::size_t longest, std::vector<std::string> prefixes)
        : shortest_(shortest), longest_(longest), prefixes_(std::move(prefixes)) {
        if (shortest == 0 || shortest > longest || longest > 8) throw std::invalid_argument("no such n-grams");
    }

    std::size_t size() const { return dictionary_.size(); }
    std::size_t bytes() const { return dictionary_.bytes(); }
    void stop_numbering() { dictionary_.drop_index(); }

    // If there are `wanted`, bit n - 1 of a word's byte says whether the n words from there are numbered.
    Ids number(IdsView words, std::size_t fields, const u8* wanted) {
        Ids phrases;
        const auto look_up = [&] {
            phrases.ids.resize(phrases.ids.size() + queue_.size);
            dictionary_.intern_all(queue_, phrases.ids.end() - queue_.size);
        };
        for (std::size_t piece = 0; piece < words.size; ++piece) {
            const auto start = static_cast<std::size_t>(words.offsets[piece]), size = static_cast<std::size_t>(words.offsets[piece + 1]) - start;
            const auto is_wanted = [&](std::size_t i) { return !wanted || wanted[start + i]; };
            for_each_passing(size, is_wanted, [&](std::size_t i) {
                for (std::size_t n = shortest_; n <= std::min(longest_, size - i); ++n) {
                    if (wanted && !(wanted[start + i] >> (n - 1) & 1)) continue;
                    push(static_cast<u32>(piece % fields), words.ids + start + i, n);
                    if (queue_.size == step) look_up();
                }
            });
            phrases.offsets.push_back(static_cast<i64>(phrases.ids.size() + queue_.size));
        }
        look_up();
        return phrases;
    }

    Texts texts(std::size_t first, TextsView words, bool prefixed) const {
        const Texts& keys = dictionary_.texts();
        // The id at a byte of the keys. Ahead of the current key it may be a field's number, which does no harm.
        const auto id_at = [&](std::size_t at) { return load<u32>(keys.data.data() + std::min(at, keys.data.size() - 4)) & ~tag; };
        Texts result;
        for (std::size_t id = first; id < keys.size(); ++id) {
            auto at = static_cast<std::size_t>(keys.offsets[id]);
            if (prefixed && first_word()) result.data.append(prefixes_.at(id_at(at)).data(), prefixes_[id_at(at)].size());
            for (at += first_word() * 4; at < static_cast<std::size_t>(keys.offsets[id + 1]); at += 4) {
                prefetch(words.offsets, id_at(at + 128));
                prefetch(words.data, words.offsets[std::min<std::size_t>(id_at(at + 64), words.size)]);
                if (id_at(at) >= words.size) throw std::out_of_range("a phrase of other words");
                const std::string_view word = words[id_at(at)];
                result.data.append(word.data(), word.size());
                result.data.push_back(' ');
            }
            result.data.resize(result.data.size() - 1);
            result.close();
        }
        return result;
    }

private:
    static constexpr std::size_t step = 1024;
    static constexpr u32 tag = 0x80000000;  // a key cannot end in a zero byte

    // The queue may point at a key until it is looked up.
    void push(u32 field, const u32* words, std::size_t count) {
        if (prefixes_.empty() && count <= 3) {
            const u64 second = count > 1 ? words[1] | tag : 0;
            queue_.keys[queue_.size++] = Key::of((words[0] | tag) | second << 32, count > 2 ? words[2] | tag : 0);
            return;
        }
        u32* const key = keys_.data() + queue_.size * (longest_ + 1);
        key[0] = field | tag;
        for (std::size_t i = 0; i < count; ++i) key[first_word() + i] = words[i] | tag;
        queue_.push({reinterpret_cast<const char*>(key), (first_word() + count) * 4});
    }

    std::size_t first_word() const { return prefixes_.empty() ? 0 : 1; }

    std::size_t shortest_, longest_;
    std::vector<std::string> prefixes_;
    Dictionary dictionary_;
    KeyQueue queue_{step};
    Array<u32> keys_ = Array<u32>(step * (longest_ + 1));
};

}  // namespace termsift
