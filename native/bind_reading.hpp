// The Python face of the kernels that read records.
#pragma once

#include "files.hpp"
#include "hashes.hpp"
#include "html.hpp"
#include "json.hpp"
#include "numpy.hpp"
#include "quotes.hpp"
#include "warc.hpp"

namespace termsift {

inline py::list to_python(std::vector<Texts>&& fields) {
    py::list result;
    for (Texts& field : fields) result.append(to_python(std::move(field)));
    return result;
}

inline py::tuple to_python(ScannedRecords&& records) {
    py::list keys;
    for (KeyColumn& key : records.keys) keys.append(py::make_tuple(to_numpy<u32>(std::move(key.codes)), to_python(key.values.release())));
    return py::make_tuple(to_python(std::move(records.fields)), keys, records.found, to_numpy<i64>(std::move(records.declined)));
}

template <ScannedRecords (JsonScanner::*method)(std::string_view)>
py::tuple scan_json(std::string_view block, std::vector<std::string> paths, std::size_t text_count) {
    return to_python(unlocked([&] { return (JsonScanner(std::move(paths), text_count).*method)(block); }));
}

// Up to the first bracket that closes the array.
inline py::array item_ends(std::string_view block) {
    return to_numpy<i64>(unlocked([&] {
        Array<i64> ends;
        for (std::size_t at = 0; (at = end_of_item(block, at)) != block.npos;) {
            ends.push_back(static_cast<i64>(at));
            if (block[at++] != ',') break;
        }
        return ends;
    }));
}

inline py::tuple headers_of(const NumpyTexts& messages, const std::vector<std::string>& names) {
    const TextsView bounds = view(messages);
    Headers headers = unlocked([&] { return read_headers(bounds, names); });
    return py::make_tuple(to_python(std::move(headers.fields)), to_numpy<i64>(std::move(headers.body_starts)));
}

// Whether each is UTF-8 without zero bytes or the replacement character, which are signs of a wrong encoding.
inline py::array are_clean(const NumpyTexts& texts) {
    const TextsView strings = view(texts);
    return to_numpy<bool>(unlocked([&] {
        Array<bool> clean(strings.size);
        for (std::size_t i = 0; i < strings.size; ++i) {
            const std::string_view text = strings[i];
            clean[i] = text.find('\0') == text.npos && (is_ascii(text) || (is_utf8(text) && text.find("\xEF\xBF\xBD") == text.npos));
        }
        return clean;
    }));
}

inline py::array hashes(const NumpyTexts& texts, const Numpy<u64>& seeds) {
    const TextsView strings = view(texts);
    require(strings.size == static_cast<std::size_t>(seeds.size()), "one seed per text");
    const u64* const seed = seeds.data();
    return to_numpy<u64>(unlocked([&] { return stable_hashes(strings, seed); }));
}

inline std::size_t count_newlines(std::string_view block) {
    std::size_t count = 0;
    for (std::size_t start = 0; start < block.size(); start += 240) {
        u8 few = 0;  // a byte-wide sum vectorises far better
        for (const char byte : block.substr(start, 240)) few += byte == '\n';
        count += few;
    }
    return count;
}

inline void bind_reading(py::module_& module) {
    module.def("count_newlines", count_newlines, py::call_guard<py::gil_scoped_release>());
    module.def("scan_quotes", [](std::string_view block, char delimiter, char quote, std::size_t width) {
        const QuoteScan scan = unlocked([&] { return scan_quotes(block, delimiter, quote, width); });
        return std::tuple(scan.whole, scan.malformed, scan.row_like);
    });
    module.def("are_utf8", [](const NumpyTexts& texts) {
        const TextsView strings = view(texts);
        py::gil_scoped_release released;
        for (std::size_t i = 0; i < strings.size; ++i) {
            if (!is_utf8(strings[i])) return false;
        }
        return true;
    });
    module.def("hashes", hashes);
    module.def("are_clean", are_clean);
    module.def("scan_json_lines", scan_json<&JsonScanner::lines>);
    module.def("scan_json_items", scan_json<&JsonScanner::items>);
    module.def("item_ends", item_ends);
    module.def("scan_text_lines", [](std::string_view block, std::string_view marker) {
        return to_python(unlocked([&] { return scan_text_lines(block, marker); }));
    });
    module.def("frame_warc", [](std::string_view block) {
        Frames frames = unlocked([&] { return frame_records(block); });
        return py::make_tuple(to_numpy<i64>(std::move(frames.bounds)), frames.malformed);
    });
    module.def("headers_of", headers_of);
    module.def("read_files", [](const NumpyTexts& paths, const Numpy<i64>& sizes) {
        require(view(paths).size == size_of(sizes), "one size per path");
        return map_texts(paths, [size = sizes.data()](TextsView names) { return read_files(names, size); });
    });
    py::class_<HtmlRules>(module, "HtmlRules")
        .def(py::init<decltype(HtmlRules::roles), decltype(HtmlRules::entities), std::string>())
        .def("visible_texts", [](const HtmlRules& rules, const NumpyTexts& pages) {
            return map_texts(pages, [&](TextsView each) { return HtmlReader(rules).visible_texts(each); });
        })
        .def("tags", [](const HtmlRules& rules, const NumpyTexts& pages, std::vector<std::string> names, std::vector<std::string> attributes) {
            const TextsView texts = view(pages);
            auto tags = unlocked([&] { return HtmlReader(rules).tags(texts, std::move(names), std::move(attributes)); });
            return py::make_tuple(to_numpy<u32>(std::move(tags.pages)), to_numpy<u32>(std::move(tags.names)), to_python(std::move(tags.values)));
        });
}

}  // namespace termsift
