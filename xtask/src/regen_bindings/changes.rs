//! How two versions of the bindings differ, item by item.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::Result;
use quote::{ToTokens, quote};
use syn::{FnArg, ImplItem, Item, TraitItemFn, UseTree};

#[derive(Debug, Default, PartialEq)]
pub(super) struct Changes {
    added: Vec<String>,
    changed: Vec<String>,
    removed: Vec<String>,
}

impl Changes {
    pub(super) fn between(old: &str, new: &str) -> Result<Self> {
        let (mut old, mut changes) = (definitions(old)?, Self::default());
        for (name, definition) in definitions(new)? {
            match old.remove(&name) {
                None => changes.added.push(name),
                Some(before) if before != definition => changes.changed.push(name),
                Some(_) => {}
            }
        }
        changes.removed.extend(old.into_keys());
        Ok(changes)
    }

    pub(super) fn break_callers(&self) -> bool {
        !self.changed.is_empty() || !self.removed.is_empty()
    }
}

impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lists =
            [("added", &self.added), ("changed", &self.changed), ("removed", &self.removed)];
        writeln!(f, "{}", lists.map(|(what, names)| format!("{} {what}", names.len())).join(", "))?;
        for (what, names) in lists {
            names.iter().try_for_each(|name| writeln!(f, "  {what} {name}"))?;
        }
        Ok(())
    }
}

/// The name that an item defines.
pub(super) fn name(item: &Item) -> Option<String> {
    let ident = match item {
        Item::Const(item) => &item.ident,
        Item::Struct(item) => &item.ident,
        Item::Type(item) => &item.ident,
        Item::Union(item) => &item.ident,
        Item::Use(syn::ItemUse { tree: UseTree::Path(path), .. }) => match &*path.tree {
            UseTree::Rename(rename) => &rename.rename,
            _ => return None,
        },
        _ => return None,
    };
    (ident != "_" && ident != "HEADERS_VERSION").then(|| ident.to_string())
}

/// What callers depend on, by name. The names of arguments are left out.
fn definitions(text: &str) -> Result<BTreeMap<String, String>> {
    let mut found = BTreeMap::new();
    for item in syn::parse_file(text)?.items {
        match &item {
            Item::Impl(block) => {
                for item in &block.items {
                    if let ImplItem::Const(value) = item {
                        let name = format!("{}::{}", block.self_ty.to_token_stream(), value.ident);
                        found.insert(name, value.expr.to_token_stream().to_string());
                    }
                }
            }
            Item::Macro(table) => {
                let tokens = table.mac.tokens.to_string();
                let statements = tokens.split_inclusive(';');
                for function in statements.filter_map(|s| syn::parse_str::<TraitItemFn>(s).ok()) {
                    let types = function.sig.inputs.iter().filter_map(|input| match input {
                        FnArg::Typed(input) => Some(&input.ty),
                        FnArg::Receiver(_) => None,
                    });
                    let output = &function.sig.output;
                    let signature = quote!((#(#types),*) #output).to_string();
                    found.insert(function.sig.ident.to_string(), signature);
                }
            }
            _ => found.extend(name(&item).map(|name| (name, item.to_token_stream().to_string()))),
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &str =
        "pub struct E(u32); impl E { pub const A: E = E(0); } pub const FLAG: u32 = 1;
        bindings! { pub struct Table; fn copy(to: *mut u8, from: *mut u8) -> E; }";

    fn after(from: &str, to: &str) -> Changes {
        Changes::between(OLD, &OLD.replace(from, to)).unwrap()
    }

    #[test]
    fn additions_and_renamed_arguments_break_nobody() {
        assert_eq!(after("to:", "destination:"), Changes::default());
        let changes = after("E(0);", "E(0); pub const B: E = E(1);");
        assert_eq!(changes.added, ["E::B"]);
        assert!(!changes.break_callers());
    }

    #[test]
    fn a_changed_type_or_value_and_a_removal_break_callers() {
        assert_eq!(after("from: *mut", "from: *const").changed, ["copy"]);
        assert_eq!(after("E(0)", "E(7)").changed, ["E::A"]);
        let changes = after("pub const FLAG: u32 = 1;", "");
        assert_eq!(changes.removed, ["FLAG"]);
        assert!(changes.break_callers());
    }
}
