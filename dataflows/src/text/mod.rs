//! Words: markup, tokens, stop words, stems and languages.
