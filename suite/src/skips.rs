//! Skipped tests, and the lists of those that each platform is expected to skip.
//!
//! The harness counts a skip as a pass, so a platform that lost a feature would stay green. Any skip
//! that no file in `suite/expected-skips` lists therefore fails its test. A line of such a file is
//!
//! ```text
//! WHERE | TEST | REASON
//! amd nvidia | copies::copies_cross_devices_on_either_stream | needs two devices
//! ```
//!
//! `TEST` may end in `*`. `REASON` is any part of the reason given. `WHERE` lists platforms, or:
//!
//! | Word | Holds |
//! |---|---|
//! | `any` | Everywhere |
//! | `emulated` | Where `HIP_RS_TEST_SLOW` is set |
//! | `outside-ci` | Unless `HIP_RS_TEST_CI` is set, which promises the software that `.ci/run` installs |

use std::io::Write;
use std::path::PathBuf;
use std::{env, fmt, fs, io, thread};

/// Reports a skipped test, past the harness's capture of output.
///
/// # Panics
///
/// If the skip is not expected on this platform.
pub fn note_skipped(test: &str, why: &dyn fmt::Display) {
    // The harness names a test's thread after it, which also covers a skip within a helper.
    let thread = thread::current();
    let test = thread.name().filter(|name| *name != "main").unwrap_or(test);
    let why = why.to_string();
    let why = why.lines().next().unwrap_or_default();

    let note = match read_lists() {
        // A test program that was carried to another machine without the lists.
        Err(error) if error.kind() == io::ErrorKind::NotFound => " (no list to check it against)",
        lists => {
            let places = places();
            assert!(
                is_listed(&lists.expect("reading the expected skips"), &places, test, why),
                "this skip is not expected. If it is right, add a line to a file in \
                 suite/expected-skips:\n{} | {test} | {why}",
                places[0],
            );
            ""
        }
    };
    let _ = io::stderr().write_all(format!("SKIPPED {test}: {why}{note}\n").as_bytes());
}

/// The lines of all the lists.
fn read_lists() -> io::Result<String> {
    let in_source = || concat!(env!("CARGO_MANIFEST_DIR"), "/expected-skips").into();
    let folder = env::var_os("HIP_RS_TEST_SKIPS").map_or_else(in_source, PathBuf::from);
    fs::read_dir(folder)?.map(|entry| Ok(fs::read_to_string(entry?.path())? + "\n")).collect()
}

/// The words of a list's first column that hold for this run, the platform first.
fn places() -> Vec<&'static str> {
    let mut places = vec![crate::platform().name(), "any"];
    if crate::is_slow() {
        places.push("emulated");
    }
    if env::var_os("HIP_RS_TEST_CI").is_none() {
        places.push("outside-ci");
    }
    places
}

fn is_listed(lists: &str, places: &[&str], test: &str, why: &str) -> bool {
    let lines = lists.lines().map(str::trim);
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).any(|line| {
        let columns: Vec<_> = line.splitn(3, '|').map(str::trim).collect();
        let [listed_places, pattern, reason] = columns[..] else {
            panic!("an expected skip must read `WHERE | TEST | REASON`, unlike: {line}")
        };
        let is_here = listed_places.split_whitespace().any(|place| places.contains(&place));
        let is_this_test =
            pattern.strip_suffix('*').map_or(pattern == test, |start| test.starts_with(start));
        is_here && is_this_test && why.contains(reason)
    })
}

#[cfg(test)]
mod tests {
    use super::{is_listed, note_skipped};

    #[test]
    fn the_platform_the_test_and_the_reason_must_all_match() {
        let lists = "# A comment.\r\n\r\namd host | a::b | two devices\r\nvulkan | a::* | C++\r\n";
        assert!(is_listed(lists, &["host"], "a::b", "needs two devices"));
        assert!(is_listed(lists, &["vulkan"], "a::c", "needs HIP C++"));
        assert!(!is_listed(lists, &["nvidia"], "a::b", "needs two devices"));
        assert!(!is_listed(lists, &["host"], "a::bc", "needs two devices"));
        assert!(!is_listed(lists, &["host"], "a::b", "not supported"));
    }

    #[test]
    #[should_panic(expected = "this skip is not expected")]
    fn an_unlisted_skip_fails() {
        note_skipped("unlisted", &"a feature was lost");
    }
}
