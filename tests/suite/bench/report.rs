//! The page, and the check for regressions.

use serde_json::json;

use super::*;

static RESULTS: LazyLock<Value> =
    LazyLock::new(|| Folder::new().bench("--frames 3 --warmup 0 --sweep occlusion=off --sweep triangle-size=8,32"));

/// Writes real results as `name`, with some values replaced.
fn write(folder: &Folder, name: &str, changes: &[(&str, Value)]) {
    let mut results = RESULTS.clone();
    for (pointer, value) in changes {
        *results.pointer_mut(pointer).unwrap() = value.clone();
    }
    fs::write(folder.file(name), results.to_string()).unwrap();
}

fn scaled(pointer: &str, factor: f64) -> (&str, Value) {
    (pointer, json!(number(RESULTS.pointer(pointer).unwrap()) * factor))
}

#[test]
fn only_like_and_valid_runs_within_the_margin_pass() {
    let folder = Folder::new();
    write(&folder, "a.json", &[]);
    let (median, swept) = ("/gpu_ms/visibility/median", "/sweep/0/gpu_ms/visibility/median");
    let both = |key: &str, value: Value| vec![(format!("/{key}"), value.clone()), (format!("/sweep/0/{key}"), value)];
    let one = |(pointer, value): (&str, Value)| vec![(pointer.to_owned(), value)];
    let cases = [
        (0, one(scaled(median, 1.09)), "+9.0%"),
        (0, one(scaled(median, 0.5)), "-50.0%"),
        (0, one(("/device/driver", json!("newer"))), "+0.0%"),
        (4, one(scaled(median, 1.11)), "base: `visibility` is 11.0% slower"),
        (4, one(scaled(swept, 2.0)), "occlusion=off: `visibility` is 100.0% slower"),
        (4, one(scaled("/gpu_ms/frame/median", 1.2)), "`frame` is 20.0% slower"),
        (4, one(scaled(median, 0.0)), "invalid"),
        (4, one(("/sweep/0/valid", json!(false))), "invalid"),
        (4, one(("/device/name", json!("another"))), "differs in device"),
        (4, one(("/scene/hash", json!("0"))), "differs in scene"),
        (4, one(("/validation_layer", json!("1.4"))), "differs in validation"),
        (4, both("settings/error_pixels", json!(2.0)), "differs in settings"),
        (4, both("workload/path_hash", json!("0")), "differs in camera path"),
        (4, both("workload/moving", json!(1)), "differs in moving instances"),
    ];
    for (status, changes, says) in cases {
        let changes: Vec<_> = changes.iter().map(|(pointer, value)| (pointer.as_str(), value.clone())).collect();
        write(&folder, "b.json", &changes);
        let printed = folder.run(status, "report a.json a.json b.json --fail-on-regression 10");
        assert!(printed.contains(says), "{printed}");
        folder.run(0, "report a.json b.json");
    }
    assert!(folder.run(4, "report a.json --fail-on-regression 10").contains("no second file"));
}

#[test]
fn the_page_stands_alone_and_names_stay_text() {
    let folder = Folder::new();
    let name = json!("<script>\"&\u{1}");
    let named = ["/device/name", "/scene/name", "/sweep/0/label", "/vkgrit"].map(|pointer| (pointer, name.clone()));
    write(&folder, "a.json", &named);
    write(&folder, "b&c.json", &[("/gpu_ms/visibility/median", json!(12.3456))]);
    folder.run(0, "report a.json b&c.json --out page.html --svg charts");

    let page = folder.text("page.html");
    assert!(page.contains("&lt;script&gt;&quot;&amp;\u{fffd}") && page.contains("b&amp;c.json"));
    for absent in ["<script", "\u{1}", "b&c", "src=", "href=", "url(", "NaN"] {
        assert!(!page.contains(absent), "{absent}");
    }
    for chart in ["passes", "frames", "sweep", "triangle-size"] {
        let svg = folder.text(&format!("charts/{chart}.svg"));
        assert!(svg.starts_with("<svg xmlns=") && page.contains(&svg), "{chart}");
    }
    assert!(folder.text("charts/passes.svg").contains(">12.346<"));
}

#[test]
fn other_files_are_refused_by_name_and_a_saved_copy_is_read() {
    let folder = Folder::new();
    write(&folder, "good.json", &[]);
    write(&folder, "newer.json", &[("/version", json!(2))]);
    write(&folder, "untimed.json", &[("/gpu_ms", json!({}))]);
    fs::write(folder.file("cut.json"), &folder.text("good.json")[..500]).unwrap();
    fs::write(folder.file("list.json"), "[1]").unwrap();
    for name in ["newer.json", "untimed.json", "cut.json", "list.json", "hills.grit", "absent.json"] {
        let printed = folder.run(1, &format!("report good.json {name}"));
        assert!(printed.starts_with(&format!("vkgrit: {name}: ")) && printed.lines().count() == 1, "{printed}");
        assert!(!folder.file("report.html").exists());
    }
    folder.run(1, "report good.json --out ./good.json");

    fs::write(folder.file("saved.json"), format!("\u{feff}{:#}", *RESULTS).replace('\n', "\r\n")).unwrap();
    folder.run(0, "report good.json saved.json --fail-on-regression 0.001");
}

#[test]
fn a_swept_run_says_what_its_label_hides() {
    let folder = Folder::new();
    let changes = [
        ("/sweep/0/label", json!("hardware=task")),
        ("/sweep/0/settings/raster", json!("hardware")),
        ("/sweep/0/variant/hardware", json!("vertex")),
        ("/sweep/0/valid", json!(false)),
    ];
    write(&folder, "a.json", &changes);
    folder.run(0, "report a.json");
    // In the chart and in the table.
    assert_eq!(folder.text("report.html").matches("(INVALID, ran vertex, raster hardware)").count(), 2);
}
