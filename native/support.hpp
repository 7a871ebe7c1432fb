// What differs between compilers and systems, and the array type that every kernel uses.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>
#include <string_view>
#include <utility>
#include <vector>

#if defined(_MSC_VER)
#include <intrin.h>
#endif
#if defined(__linux__)
#include <malloc.h>
#include <sys/mman.h>
#endif
#if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
#error "termsift needs a little-endian processor"
#endif

namespace termsift {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;

#if defined(_MSC_VER)
#define TERMSIFT_NOINLINE __declspec(noinline)
inline void prefetch(const void*) {}
inline void prefetch_far(const void*) {}
inline u32 lowest_bit(u64 bits) {
    unsigned long index;
    _BitScanForward64(&index, bits);
    return index;
}
inline u64 mix(u64 a, u64 b) { return a * b ^ __umulh(a, b); }
#else
#define TERMSIFT_NOINLINE __attribute__((noinline))
inline void prefetch(const void* address) { __builtin_prefetch(address); }
// For what is needed some time later, so it need not take room in the first cache.
inline void prefetch_far(const void* address) { __builtin_prefetch(address, 0, 2); }
inline u32 lowest_bit(u64 bits) { return static_cast<u32>(__builtin_ctzll(bits)); }
inline u64 mix(u64 a, u64 b) {
    const __uint128_t product = static_cast<__uint128_t>(a) * b;
    return static_cast<u64>(product) ^ static_cast<u64>(product >> 64);
}
#endif

// Random reads in a large array otherwise wait for the page tables as long as for the data.
inline void ask_for_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t size) {
#ifdef MADV_HUGEPAGE
    const std::size_t offset = reinterpret_cast<std::uintptr_t>(start) % 4096;
    if (size >= 2 << 20) madvise(static_cast<char*>(start) - offset, size + offset, MADV_HUGEPAGE);
#endif
}

// glibc keeps what was freed amid its heaps, where the next arrays may not fit.
inline void return_freed_memory() {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

// A plain value that several threads read and write, as C++20's atomic_ref gives it.
template <class T>
std::atomic<T>& atomic(const T& value) {
    static_assert(sizeof(std::atomic<T>) == sizeof(T));
    return reinterpret_cast<std::atomic<T>&>(const_cast<T&>(value));
}

// The index may lie outside the array.
template <class T>
void prefetch(const T* array, std::size_t index) {
    prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(array) + index * sizeof(T)));
}

template <class T>
T load(const void* address) {
    T value;
    std::memcpy(&value, address, sizeof value);
    return value;
}

// Calls `found(i)` for each i below `count` that passes `test(i)`, after up to 63 further tests.
// The tests neither branch nor decide where anything is stored, so their cache misses overlap.
template <class Test, class Found>
void for_each_passing(std::size_t count, Test test, Found found) {
    for (std::size_t start = 0; start < count; start += 64) {
        const std::size_t size = std::min<std::size_t>(64, count - start);
        u64 passed = 0;
        for (std::size_t i = 0; i < size; ++i) passed |= u64{test(start + i)} << i;
        for (; passed; passed &= passed - 1) found(start + lowest_bit(passed));
    }
}

// A vector of plain values that grows by `realloc`, which moves large arrays without copying them,
// and that leaves new items unset. Touching fresh memory is a large part of a run.
template <class T>
class Array {
public:
    Array() = default;
    explicit Array(std::size_t size) { resize(size); }
    Array(std::size_t size, T value) { resize(size, value); }
    Array(Array&& other) noexcept { *this = std::move(other); }
    Array& operator=(Array&& other) noexcept {
        std::swap(items_, other.items_);
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
        return *this;
    }
    ~Array() { std::free(items_); }

    std::size_t size() const { return size_; }
    std::size_t bytes() const { return capacity_ * sizeof(T); }
    T* data() const { return items_; }
    T* begin() const { return items_; }
    T* end() const { return items_ + size_; }
    T& back() const { return items_[size_ - 1]; }
    T& operator[](std::size_t i) const { return items_[i]; }

    void reserve(std::size_t capacity) {
        if (capacity <= capacity_) return;
        void* const moved = std::realloc(items_, capacity * sizeof(T));
        if (!moved) throw std::bad_alloc();
        ask_for_huge_pages(moved, capacity * sizeof(T));
        items_ = static_cast<T*>(moved);
        capacity_ = capacity;
    }
    void resize(std::size_t size) {
        if (size > capacity_) reserve(std::max(size, capacity_ + capacity_ / 2 + 4));
        size_ = size;
    }
    void resize(std::size_t size, T value) {
        const std::size_t before = std::min(size_, size);
        resize(size);
        std::fill(items_ + before, end(), value);
    }
    void clear() { size_ = 0; }
    void push_back(T value) {
        resize(size_ + 1);
        back() = value;
    }
    void append(const void* items, std::size_t count) {
        if (count == 0) return;
        resize(size_ + count);
        std::memcpy(end() - count, items, count * sizeof(T));
    }

private:
    T* items_ = nullptr;
    std::size_t size_ = 0, capacity_ = 0;
};

// Strings laid end to end, as in Arrow: string i is data[offsets[i] : offsets[i + 1]].
struct TextsView {
    const u8* data;
    const i64* offsets;
    std::size_t size;

    std::string_view operator[](std::size_t i) const {
        return {reinterpret_cast<const char*>(data) + offsets[i], static_cast<std::size_t>(offsets[i + 1] - offsets[i])};
    }
};

struct Texts {
    Array<u8> data;
    Array<i64> offsets = Array<i64>(1, 0);

    std::size_t size() const { return offsets.size() - 1; }
    std::size_t bytes() const { return data.bytes() + offsets.bytes(); }
    TextsView view() const { return {data.data(), offsets.data(), size()}; }
    std::string_view operator[](std::size_t i) const { return view()[i]; }
    void close() { offsets.push_back(static_cast<i64>(data.size())); }
    void push(std::string_view text) {
        data.append(text.data(), text.size());
        close();
    }
};

// The ids of field f of document d are ids[offsets[d * fields + f] : offsets[d * fields + f + 1]].
struct IdsView {
    const u32* ids;
    const i64* offsets;
    std::size_t size;
};

struct Ids {
    Array<u32> ids;
    Array<i64> offsets = Array<i64>(1, 0);

    IdsView view() const { return {ids.data(), offsets.data(), offsets.size() - 1}; }
};

}  // namespace termsift
