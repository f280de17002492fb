//! Escape codes in names, which only Unix allows in the name of a file.

use super::*;

/// Clears the screen in both the 7-bit and the 8-bit way, rings, and returns to the start of the line.
const NAME: &str = "a\x1b[2J\u{9b}2J\x07\rb";
const SPELLED: &str = r"a\u001b[2J\u009b2J\u0007\u000db";

#[track_caller]
fn printed(folder: &Folder, status: i32, words: &str) -> String {
    let mut command = folder.command("");
    command.args(words.split(' ').map(|word| word.replace('@', NAME))).env("CLICOLOR_FORCE", "1");
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{text:?}");
    assert!(!text.contains(|letter: char| letter.is_control() && letter != '\n'), "{text:?}");
    text
}

#[test]
fn control_characters_are_spelled_out() {
    let folder = Folder::new();
    folder.write(&format!("{NAME}.obj"), [folder.read("square.obj"), b"l 1 2\n".into()].concat());
    for (status, words) in [
        (1, "info @.ply"),
        (0, "info @.obj"),
        (0, "bake @.obj --out a.grit"),
        (1, "render square.obj --out a.png --occluder @"),
        (0, "bench @.obj --size 8x8 --threshold 8 --frames 1 --warmup 0 --json @.json"),
        (0, "report @.json @.json --out @.html"),
    ] {
        assert!(printed(&folder, status, words).contains(SPELLED), "{words}");
    }
    assert!(printed(&folder, 2, "render --out @.jpg").contains(".png"));
    assert_eq!(printed(&folder, 1, "info two\nlines.obj").lines().count(), 1);

    let json = folder.run("info a.grit --json");
    let info: Value = serde_json::from_str(&json).unwrap();
    assert!(!json.contains('\u{9b}'));
    assert_eq!(info["meshes"][0]["name"], NAME);
}
