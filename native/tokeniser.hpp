// Cuts text into tokens, and numbers their spellings. ASCII letters are lower-cased on the way.
#pragma once

#include "edges.hpp"
#include "phrases.hpp"
#include "unicode.hpp"

namespace termsift {

class Tokeniser {
public:
    Tokeniser(Splitter splitter, EdgeFinder find_edges) : splitter_(std::move(splitter)), find_edges_(find_edges) {
        for (u32 byte = 1; byte < 128; ++byte) {
            if (splitter_.kind_of(byte) == Splitter::spaced) word_bytes_.add(byte);
        }
    }

    Dictionary dictionary;

    TermIds number(const std::vector<TextsView>& fields) {
        result_ = {};
        result_.ids.reserve(expected_);
        for (std::size_t document = 0; document < fields[0].size; ++document) {
            for (const TextsView& field : fields) {
                scan(field[document]);
                result_.offsets.push_back(static_cast<i64>(result_.ids.size() + queue_.size));
            }
        }
        look_up();
        expected_ = result_.ids.size() * 9 / 8;
        return std::move(result_);
    }

private:
    static constexpr u32 window = 2048;       // bytes whose edges are found at once
    static constexpr std::size_t enough_keys = 1024;  // keys gathered before they are looked up
    static constexpr std::size_t padding = 128;

    // Loading from `masks + 16 - n` gives n set bytes and then zeros.
    static constexpr u8 masks[32] = {255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};

    static bool is_plain(u64 bytes) { return (bytes & 0x8080808080808080) == 0; }
    static u64 head_of(const u8* token, std::size_t size) { return load<u64>(token) & load<u64>(masks + 16 - size); }
    static u32 tail_of(const u8* token, std::size_t size) { return load<u32>(token + 8) & load<u32>(masks + 24 - size); }

    void scan(std::string_view field) {
        if (field.empty()) return;
        if (field.size() >= 0x7FFFFFFF) throw std::length_error("a text of more than 2 GB");
        u8* const text = copy(field);
        const auto size = static_cast<u32>(field.size() / 64 * 64 + 64);  // ends in a separator
        u32* held = edges_.data();
        u64 inside = 0;
        for (u32 at = 0; at < size; at += window) {
            const u32* const end = find_edges_(word_bytes_, text, at, std::min(at + window, size), inside, held);
            const u32* const rest = queue_runs(text, edges_.data(), end);
            held = edges_.data();
            if (rest < end) *held++ = *rest;
            if (queue_.size >= enough_keys) look_up();
        }
    }

    // Queued keys point into the copy, so it is reused only after they are looked up.
    u8* copy(std::string_view field) {
        if (copied_ + field.size() + padding > copies_.size()) {
            look_up();
            copied_ = 0;
            copies_.resize(std::max(copies_.size(), field.size() + padding));
        }
        u8* const text = copies_.data() + copied_;
        std::memcpy(text, field.data(), field.size());
        std::memset(text + field.size(), 0, padding);
        copied_ += field.size();
        return text;
    }

    const u32* queue_runs(const u8* text, const u32* edge, const u32* end) {
        Key* const keys = queue_.keys.data();
        std::size_t queued = queue_.size;
        for (; edge + 1 < end; edge += 2) {
            const u8* const run = text + edge[0];
            const std::size_t size = edge[1] - edge[0];
            if (size <= Key::inline_size) {
                const u64 head = head_of(run, size);
                const u32 tail = tail_of(run, size);
                if (is_plain(head | tail)) {
                    keys[queued++] = Key::of(head, tail);
                    continue;
                }
            }
            queue_.size = queued;
            if (size > 8 && size <= 16 && is_plain(load<u64>(run) | load<u64>(run + size - 8))) {
                queue_token(run, run + size);
            } else {
                splitter_.split(run, run + size, [this](const u8* start, const u8* stop) { queue_token(start, stop); });
            }
            queued = queue_.size;
        }
        queue_.size = queued;
        return edge;
    }

    void queue_token(const u8* start, const u8* stop) {
        if (queue_.size >= enough_keys) look_up();
        const auto size = static_cast<std::size_t>(stop - start);
        if (size <= Key::inline_size) {
            queue_.keys[queue_.size++] = Key::of(head_of(start, size), tail_of(start, size));
        } else {
            queue_.push({reinterpret_cast<const char*>(start), size});
        }
    }

    void look_up() {
        Array<u32>& ids = result_.ids;
        ids.resize(ids.size() + queue_.size);
        dictionary.intern_all(queue_, ids.end() - queue_.size);
    }

    Splitter splitter_;
    EdgeFinder find_edges_;
    WordBytes word_bytes_;

    Array<u8> copies_ = Array<u8>(16384);
    std::size_t copied_ = 0;
    std::vector<u32> edges_ = std::vector<u32>(window + 1 + 64);
    KeyQueue queue_{enough_keys + window};
    TermIds result_;
    std::size_t expected_ = 0;
};

}  // namespace termsift
