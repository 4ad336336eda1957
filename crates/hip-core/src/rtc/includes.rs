//! Finds every file on disk that a compilation might read, without running the compiler.
//!
//! It errs towards too many: directives in comments and in dead branches count, and so does each
//! folder's file of a name. Where it cannot tell, it says so, and nothing is cached.

use std::collections::btree_map::{BTreeMap, Entry};
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::program::Job;

/// Variables that add folders to a compiler's search.
pub(super) const PATH_VARIABLES: [&str; 2] = ["CPATH", "CPLUS_INCLUDE_PATH"];

/// Each such file's path and contents.
pub(super) fn files_read_by(job: &Job) -> Option<BTreeMap<PathBuf, Vec<u8>>> {
    let mut folders = vec![env::current_dir().unwrap_or_default()];
    folders.extend(Path::new(job.file.to_str().ok()?).parent().map(Path::to_owned));
    for list in PATH_VARIABLES.into_iter().filter_map(env::var_os) {
        folders.extend(env::split_paths(&list));
    }
    for argument in &job.arguments {
        let argument = argument.to_str().ok()?;
        match argument.strip_prefix("-I") {
            Some(folder) if !folder.is_empty() => folders.push(folder.into()),
            _ if is_self_contained(argument) => {}
            _ => return None,
        }
    }
    let in_memory = job.headers.iter().map(|(_, text)| text).chain([&job.source]);
    let mut unread: Vec<_> = in_memory.map(|text| (None, text.as_bytes().to_vec())).collect();
    let mut files = BTreeMap::new();
    while let Some((own_folder, text)) = unread.pop() {
        for name in included_names(&String::from_utf8_lossy(&text))? {
            let candidates = folders.iter().chain(&own_folder).map(|folder| folder.join(&name));
            for path in candidates.filter(|path| path.is_file()) {
                if let Entry::Vacant(unseen) = files.entry(path.canonicalize().ok()?) {
                    let text = unseen.insert(fs::read(&path).ok()?);
                    unread.push((path.parent().map(Path::to_owned), text.clone()));
                }
            }
        }
    }
    Some(files)
}

/// Whether an argument is known to name no file, and to mean the same on every machine.
fn is_self_contained(argument: &str) -> bool {
    let plain = [
        "-D",
        "-U",
        "-O",
        "-g",
        "-std=",
        "--std=",
        "--offload-arch=",
        "--maxrregcount=",
        "-mcode-object-version=",
    ];
    let is_switch = argument.starts_with('-')
        && !argument.contains(['=', ',', '/', '.'])
        && !argument.contains("include");
    plain.iter().any(|prefix| argument.starts_with(prefix))
        || is_switch && !argument.starts_with("-i") && argument.len() > 2
}

/// The names in `#include` and `__has_include`, or `None` if a macro supplies one.
fn included_names(text: &str) -> Option<Vec<String>> {
    let text = text.replace("\\\r\n", "").replace("\\\n", "");
    let mut names = Vec::new();
    for (at, word) in text.match_indices("include").chain(text.match_indices("embed")) {
        let before = text[..at].trim_end_matches([' ', '\t']);
        let is_directive = before.ends_with('#');
        if !is_directive && !before.ends_with("__has_") && !before.ends_with("*/") {
            continue;
        }
        let rest = text[at + word.len()..]
            .trim_start_matches("_next")
            .trim_start_matches([' ', '\t', '(']);
        match rest.strip_prefix(['"', '<']).and_then(|name| name.split(['"', '>', '\n']).next()) {
            Some(name) => names.push(name.to_owned()),
            None if is_directive
                || rest.starts_with(|first: char| first.is_alphabetic() || first == '_') =>
            {
                return None;
            }
            None => {}
        }
    }
    Some(names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_include_is_seen() {
        let text = "#include <a.h>\n  #  include\"b c.h\"\n#inc\\\nlude <d>\n#if \
                    __has_include(<e>)\nint included;";
        assert_eq!(included_names(text).unwrap(), ["a.h", "b c.h", "d", "e"]);
        assert_eq!(included_names("#include HEADER"), None);
    }

    #[test]
    fn a_flag_that_may_name_a_file_is_not_cached() {
        for flag in
            ["-include", "-isystem", "@flags", "-I", "-march=native", "extra.h", "--pre-include=x"]
        {
            assert!(!is_self_contained(flag), "{flag}");
        }
        assert!(["-DX=a/b.c", "-ffast-math", "-Wall", "-O2"].into_iter().all(is_self_contained));
    }
}
