//! Sweeps.

use super::*;

#[test]
fn a_sweep_changes_one_setting_at_a_time() {
    let folder = Folder::new();
    let results = folder.bench("--frames 2 --warmup 0 --sweep error=0.25,4 --sweep hzb --sweep hardware=vertex");
    let runs = results["sweep"].as_array().unwrap();
    let changes = |run: &Value| {
        let settings = run["settings"].as_object().unwrap().iter();
        let changed = settings.filter(|(key, value)| results["settings"][key] != **value);
        changed.fold(run["label"].as_str().unwrap().to_owned(), |text, (key, value)| format!("{text} {key}:{value}"))
    };
    let expected = [
        "error=0.25 error_pixels:0.25",
        "error=4 error_pixels:4.0",
        "hzb=sampler",
        r#"hzb=gather hzb:"gather""#,
        r#"hardware=vertex hardware:"vertex" raster:"hardware""#,
    ];
    assert_eq!(runs.iter().map(changes).collect::<Vec<_>>(), expected);

    let [fine, base, coarse] = [&runs[0], &results, &runs[1]].map(|run| number(&run["triangles_drawn"]));
    assert!(fine > base && base > coarse, "{fine} {base} {coarse}");
    assert_eq!(runs[4]["counted"]["first_pass"]["software"]["triangles"], 0);
    assert_eq!(folder.column("frame"), [0.0, 1.0].repeat(6));
}
