// Finds where runs of word bytes (a set of ASCII bytes, and every non-ASCII byte) start and end.
// It also finds the ends of JSON's strings. Each has a version for each instruction set.
#pragma once

#include <string>

#include "support.hpp"

#if defined(__x86_64__) && defined(__GNUC__)
#define TERMSIFT_X86
#include <immintrin.h>
#elif defined(__aarch64__)
#define TERMSIFT_NEON
#include <arm_neon.h>
#endif

namespace termsift {

// The place of the first of 16 bytes that is either of two, or else 16.
inline std::size_t first_of_two(const char* bytes, char one, char other) {
#if defined(TERMSIFT_X86)
    const auto block = load<__m128i>(bytes);
    const auto found = _mm_or_si128(_mm_cmpeq_epi8(block, _mm_set1_epi8(one)), _mm_cmpeq_epi8(block, _mm_set1_epi8(other)));
    return lowest_bit(static_cast<u64>(_mm_movemask_epi8(found)) | 1 << 16);
#elif defined(TERMSIFT_NEON)
    const auto block = load<uint8x16_t>(bytes);
    const uint8x16_t found = vorrq_u8(vceqq_u8(block, vdupq_n_u8(one)), vceqq_u8(block, vdupq_n_u8(other)));
    const u64 nibbles = vget_lane_u64(vreinterpret_u64_u8(vshrn_n_u16(vreinterpretq_u16_u8(found), 4)), 0);
    return nibbles ? lowest_bit(nibbles) / 4 : 16;
#else
    return static_cast<std::size_t>(std::find_if(bytes, bytes + 16, [=](char byte) { return byte == one || byte == other; }) - bytes);
#endif
}

struct WordBytes {
    WordBytes() { std::fill(flags + 128, flags + 256, 1); }
    void add(u32 byte) {
        flags[byte] = 1;
        columns[byte & 15] |= 1 << (byte >> 4);
    }

    u8 flags[256] = {};
    // The same as two tables of 16, for byte shuffles: an ASCII byte is in if columns[low half] & rows[high half].
    u8 columns[16] = {};
    u8 rows[16] = {1, 2, 4, 8, 16, 32, 64, 128};
};

// Lower-cases the ASCII letters of text[from:to], a multiple of 64 bytes, and appends each edge's position.
// `inside` carries over whether the byte before was a word byte. May write 64 entries past the end it returns.
using EdgeFinder = u32* (*)(const WordBytes& set, u8* text, u32 from, u32 to, u64& inside, u32* edges);

inline u64 changes(u64 word_bytes, u64& inside) {
    const u64 edges = word_bytes ^ (word_bytes << 1 | inside);
    inside = word_bytes >> 63;
    return edges;
}

inline u32* find_edges_portable(const WordBytes& set, u8* text, u32 from, u32 to, u64& inside, u32* edges) {
    for (u32 at = from; at < to; at += 64) {
        u8* const block = text + at;
        u8 flags[64];
        for (int i = 0; i < 64; ++i) block[i] |= (static_cast<u8>(block[i] - 'A') < 26) << 5;
        for (int i = 0; i < 64; ++i) flags[i] = set.flags[block[i]];
        u64 word_bytes = 0;
        // The product gathers the low bits of eight bytes into its top byte.
        for (int i = 0; i < 64; i += 8) word_bytes |= (load<u64>(flags + i) * 0x0102040810204080 >> 56) << i;
        for (u64 bits = changes(word_bytes, inside); bits; bits &= bits - 1) *edges++ = at + lowest_bit(bits);
    }
    return edges;
}

#ifdef TERMSIFT_X86
__attribute__((target("avx2"))) inline __m256i within(__m256i bytes, char first, char count) {
    const __m256i shifted = _mm256_sub_epi8(bytes, _mm256_set1_epi8(first));
    return _mm256_cmpeq_epi8(shifted, _mm256_min_epu8(shifted, _mm256_set1_epi8(count - 1)));
}

__attribute__((target("avx2,bmi,popcnt"))) inline u32* find_edges_avx2(const WordBytes& set, u8* text, u32 from, u32 to, u64& inside, u32* edges) {
    const __m256i case_bit = _mm256_set1_epi8(0x20), half_byte = _mm256_set1_epi8(15);
    const __m256i columns = _mm256_broadcastsi128_si256(load<__m128i>(set.columns));
    const __m256i rows = _mm256_broadcastsi128_si256(load<__m128i>(set.rows));
    for (u32 at = from; at < to; at += 64) {
        u64 word_bytes = 0;
        for (int half = 0; half < 64; half += 32) {
            auto* const place = reinterpret_cast<__m256i*>(text + at + half);
            const __m256i bytes = _mm256_loadu_si256(place);
            const __m256i letters = within(_mm256_or_si256(bytes, case_bit), 'a', 26);
            const __m256i row = _mm256_shuffle_epi8(rows, _mm256_and_si256(_mm256_srli_epi16(bytes, 4), half_byte));
            // A non-ASCII byte has the row 0, so it passes too.
            const __m256i word = _mm256_cmpeq_epi8(_mm256_and_si256(_mm256_shuffle_epi8(columns, bytes), row), row);
            _mm256_storeu_si256(place, _mm256_or_si256(bytes, _mm256_and_si256(letters, case_bit)));
            word_bytes |= static_cast<u64>(static_cast<u32>(_mm256_movemask_epi8(word))) << half;
        }
        u64 bits = changes(word_bytes, inside);
        u32* const end = edges + _mm_popcnt_u64(bits);
        // Writing too many is cheaper than a branch on how many there are.
        for (; edges < end; edges += 32) {
            for (int i = 0; i < 32; ++i, bits = _blsr_u64(bits)) edges[i] = at + static_cast<u32>(_tzcnt_u64(bits));
        }
        edges = end;
    }
    return edges;
}

__attribute__((target("avx512f,avx512bw,popcnt"))) inline u32* find_edges_avx512(const WordBytes& set, u8* text, u32 from, u32 to, u64& inside, u32* edges) {
    const __m512i case_bit = _mm512_set1_epi8(0x20), half_byte = _mm512_set1_epi8(15);
    const __m512i columns = _mm512_maskz_broadcast_i32x4(0xFFFF, load<__m128i>(set.columns));
    const __m512i rows = _mm512_maskz_broadcast_i32x4(0xFFFF, load<__m128i>(set.rows));
    const __m512i steps = _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    for (u32 at = from; at < to; at += 64) {
        const __m512i bytes = _mm512_loadu_si512(text + at);
        const __m512i lowered = _mm512_or_si512(bytes, case_bit);
        const u64 letters = _mm512_cmplt_epu8_mask(_mm512_sub_epi8(lowered, _mm512_set1_epi8('a')), _mm512_set1_epi8(26));
        const __m512i row = _mm512_shuffle_epi8(rows, _mm512_and_si512(_mm512_srli_epi16(bytes, 4), half_byte));
        _mm512_storeu_si512(text + at, _mm512_mask_mov_epi8(bytes, letters, lowered));
        const u64 bits = changes(_mm512_test_epi8_mask(_mm512_shuffle_epi8(columns, bytes), row) | _mm512_movepi8_mask(bytes), inside);
        for (u32 quarter = 0; quarter < 64; quarter += 16) {
            const auto chosen = static_cast<__mmask16>(bits >> quarter);
            const __m512i positions = _mm512_add_epi32(steps, _mm512_set1_epi32(static_cast<int>(at + quarter)));
            _mm512_storeu_si512(edges, _mm512_maskz_compress_epi32(chosen, positions));
            edges += _mm_popcnt_u32(chosen);
        }
    }
    return edges;
}
#endif

#ifdef TERMSIFT_NEON
inline u32* find_edges_neon(const WordBytes& set, u8* text, u32 from, u32 to, u64& inside, u32* edges) {
    const uint8x16_t columns = vld1q_u8(set.columns), rows = vld1q_u8(set.rows);
    const uint8x16_t bit_of_lane = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    const auto word_bits = [&](u8* place) {
        const uint8x16_t bytes = vld1q_u8(place);
        const uint8x16_t capitals = vcltq_u8(vsubq_u8(bytes, vdupq_n_u8('A')), vdupq_n_u8(26));
        const uint8x16_t lowered = vorrq_u8(bytes, vandq_u8(capitals, vdupq_n_u8(0x20)));
        vst1q_u8(place, lowered);
        const uint8x16_t row = vqtbl1q_u8(rows, vshrq_n_u8(lowered, 4));
        // A non-ASCII byte has the row 0, so it passes too.
        return vandq_u8(vceqq_u8(vandq_u8(vqtbl1q_u8(columns, vandq_u8(lowered, vdupq_n_u8(15))), row), row), bit_of_lane);
    };
    for (u32 at = from; at < to; at += 64) {
        u8* const block = text + at;
        // NEON cannot gather a bit from each lane, but adding neighbours three times over does.
        const uint8x16_t fours = vpaddq_u8(vpaddq_u8(word_bits(block), word_bits(block + 16)), vpaddq_u8(word_bits(block + 32), word_bits(block + 48)));
        u64 bits = changes(vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(fours, fours)), 0), inside);
        u32* const end = edges + __builtin_popcountll(bits);
        for (; edges < end; edges += 8) {
            for (int i = 0; i < 8; ++i, bits &= bits - 1) edges[i] = at + lowest_bit(bits | u64{1} << 63);
        }
        edges = end;
    }
    return edges;
}
#endif

// The versions that this processor can run, fastest first.
inline std::vector<std::pair<std::string, EdgeFinder>> edge_finders() {
    std::vector<std::pair<std::string, EdgeFinder>> finders;
#ifdef TERMSIFT_X86
    if (__builtin_cpu_supports("avx512bw")) finders.emplace_back("avx512", find_edges_avx512);
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi")) finders.emplace_back("avx2", find_edges_avx2);
#endif
#ifdef TERMSIFT_NEON
    finders.emplace_back("neon", find_edges_neon);
#endif
    finders.emplace_back("portable", find_edges_portable);
    return finders;
}

}  // namespace termsift
