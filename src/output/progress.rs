//! Progress bars, which show only when standard error is a terminal.

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

fn bar(task: &'static str, length: u64, amounts: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{msg:9}} {{wide_bar}} {amounts} {{eta:>4}}"))
        .expect("the template is valid");
    ProgressBar::new(length).with_style(style).with_message(task).with_finish(ProgressFinish::AndClear)
}

/// A bar over bytes of input, whose length the reader sets.
pub fn bytes(task: &'static str) -> ProgressBar {
    bar(task, 0, "{bytes}")
}

/// A bar over `total` documents.
pub fn documents(task: &'static str, total: u64) -> ProgressBar {
    bar(task, total, "{human_pos} of {human_len}")
}
