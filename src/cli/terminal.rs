//! Keeps the names that come with users' files from steering the terminal.

use std::fmt::Display;

/// Spells out each control character, line ends included. It does so as JSON does, which therefore keeps its meaning.
pub fn line(text: impl Display) -> String {
    let mut escaped = String::new();
    for letter in text.to_string().chars() {
        if letter.is_control() {
            escaped += &format!("\\u{:04x}", u32::from(letter));
        } else {
            escaped.push(letter);
        }
    }
    escaped
}

/// Like [`line`], but keeps the line feeds.
pub fn lines(text: impl Display) -> String {
    text.to_string().split('\n').map(line).collect::<Vec<_>>().join("\n")
}
