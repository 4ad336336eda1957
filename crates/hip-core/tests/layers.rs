//! Each module of the crate uses only those below it.

use std::fs;
use std::path::Path;

/// From the bottom up.
const LAYERS: &[&[&str]] = &[
    &["sync"],
    &["order", "error"],
    &["runtime"],
    &["result"],
    &["device"],
    &["resource"],
    &["allocator"],
    &["context", "stream"],
    &["event"],
    &["memory"],
    &["graph", "completion", "module", "profile", "raw", "tracked"],
    &["doctor", "rtc", "dlpack"],
];
/// The only two modules that use each other.
const HANDLES: [&str; 2] = ["context", "stream"];

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

/// Adds each line under `path` that names something which `module` may not use.
fn find_upward_uses(module: &str, path: &Path, found: &mut Vec<String>) {
    if path.is_dir() {
        let entries = fs::read_dir(path).unwrap();
        return entries.for_each(|entry| find_upward_uses(module, &entry.unwrap().path(), found));
    }
    let own_layer = layer_of(module).unwrap_or_else(|| panic!("{module} is in no layer"));
    for line in
        fs::read_to_string(path).unwrap().lines().filter(|line| !line.trim().starts_with("//"))
    {
        for rest in line.split("crate::").skip(1) {
            let used = rest.split(|letter: char| !letter.is_alphanumeric()).next().unwrap();
            let is_lower = layer_of(used).is_some_and(|layer| layer < own_layer);
            let are_handles = HANDLES.contains(&module) && HANDLES.contains(&used);
            if !(used == module || is_lower || are_handles) {
                found.push(format!("{}: {}", path.display(), line.trim()));
            }
        }
    }
}

#[test]
fn modules_use_only_lower_layers_by_their_own_paths() {
    let mut found = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src")).unwrap() {
        let path = entry.unwrap().path();
        match path.file_stem().unwrap().to_str().unwrap() {
            "lib" => {}
            module => find_upward_uses(module, &path, &mut found),
        }
    }
    assert!(found.is_empty(), "{found:#?}");
}
