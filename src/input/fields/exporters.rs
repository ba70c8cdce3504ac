//! What the names of known exporters' fields do not tell. Paths are spelled as `names::compact` does.

use super::Role::{self, Id, References, Source, Text, Time, Url};

/// Fields that outrank the usual names, the best first.
pub const PREFERRED: &[(&str, Role)] = &[
    // Twitter v1: `text` is cut short, and `source` is the app.
    ("retweetedstatus.extendedtweet.fulltext", Text),
    ("retweetedstatus.fulltext", Text),
    ("retweetedstatus.text", Text),
    ("extendedtweet.fulltext", Text),
    ("idstr", Id),
    ("user.screenname", Source),
    ("userscreenname", Source),
    ("screenname", Source),
    // Twitter v2.
    ("notetweet.text", Text),
    ("fulltext", Text),
    ("referencedtweets", References),
    ("author.username", Source),
    ("authorid", Source),
    // Bluesky.
    ("commit.record.createdat", Time),
    ("commit.record.text", Text),
    ("commit.rkey", Id),
    ("did", Source),
    // Mastodon.
    ("reblog.content", Text),
    ("account.acct", Source),
    // Reddit.
    ("createdutc", Time),
    // Telegram and minet, whose other times are local.
    ("dateunixtime", Time),
    ("timestamputc", Time),
    // NewsAPI, Media Cloud and news-please.
    ("source.name", Source),
    ("storiesid", Id),
    ("medianame", Source),
    ("sourcedomain", Source),
    // RSS, WordPress and Spinn3r.
    ("dategmt", Time),
    ("contentencoded", Text),
    ("wppostdategmt", Time),
    ("dcsource", Source),
    // WARC.
    ("warctargeturi", Url),
];

/// A field that may show that its row is no document, with the test of its value.
pub type Notice = fn(&str) -> bool;

/// Rows that are no documents.
pub const NOTICES: &[(&str, Notice)] = &[
    // Twitter.
    ("delete.status.id", |_| true),
    ("limit.track", |_| true),
    ("scrubgeo.userid", |_| true),
    ("statuswithheld.id", |_| true),
    ("userwithheld.id", |_| true),
    ("disconnect.code", |_| true),
    ("warning.percentfull", |_| true),
    ("meta.resultcount", |count| count == "0"),
    // Bluesky.
    ("identity.seq", |_| true),
    ("account.seq", |_| true),
    ("commit.operation", |operation| operation != "create"),
    ("commit.collection", |collection| collection != "app.bsky.feed.post"),
    // Telegram's service messages.
    ("actorid", |actor| actor.starts_with("user") || actor.starts_with("channel")),
    // WordPress.
    ("wpposttype", |kind| {
        ["attachment", "nav_menu_item", "revision", "custom_css"].contains(&kind) || kind.starts_with("wp_")
    }),
    ("wpstatus", |status| ["draft", "auto-draft", "pending", "trash"].contains(&status)),
];

/// Whether a value only says that there is none, as Reddit's and NewsAPI's do.
pub fn is_placeholder(value: &str) -> bool {
    matches!(value, "[removed]" | "[deleted]" | "[Removed]")
}

/// The length of a text without NewsAPI's closing `[+1840 chars]`.
pub fn without_cut_mark(text: &str) -> usize {
    let digits = text.strip_suffix(" chars]").map(|rest| rest.trim_end_matches(|c: char| c.is_ascii_digit()));
    digits.and_then(|rest| rest.strip_suffix("[+")).map_or(text.len(), |rest| rest.trim_end().len())
}
