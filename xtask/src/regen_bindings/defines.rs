//! The `#define`s that bindgen leaves out: casts, which are special handles, and second names.

use std::collections::{HashMap, HashSet};

use quote::ToTokens;
use syn::{ImplItem, Item, Signature};

pub(super) fn missed_by_bindgen(header: &str, items: &[Item], functions: &[Signature]) -> String {
    let mut names: HashSet<_> = functions.iter().map(|f| f.ident.to_string()).collect();
    let mut enum_of = HashMap::new();
    for item in items {
        names.extend(super::changes::name(item));
        if let Item::Impl(block) = item {
            for item in &block.items {
                if let ImplItem::Const(value) = item {
                    enum_of.insert(value.ident.to_string(), block.self_ty.to_token_stream());
                }
            }
        }
    }

    let header = header.replace("\r\n", "\n").replace("\\\n", " ");
    let mut text = String::new();
    for line in header.lines().filter_map(|line| line.strip_prefix("#define ")) {
        let code = line.split("//").next().unwrap_or_default();
        let [name, value] = code.split_whitespace().collect::<Vec<_>>()[..] else { continue };
        let cast = value.strip_prefix("((").and_then(|v| v.strip_suffix(')')?.split_once(')'));
        let definition = if let Some((c_type, number)) = cast {
            let rust_type = match c_type {
                "void*" => "*mut ::core::ffi::c_void",
                "int" => "::core::ffi::c_int",
                named => named,
            };
            format!("pub const {name}: {rust_type} = {number} as _;\n")
        } else if let Some(owner) = enum_of.get(value) {
            format!("pub const {name}: {owner} = {owner}::{value};\n")
        } else if names.contains(value) {
            format!("pub use self::{value} as {name};\n")
        } else {
            continue;
        };
        if names.insert(name.to_owned()) {
            text += &definition;
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn casts_and_second_names_become_items() {
        let known: syn::File = syn::parse_quote! {
            pub struct Kind(u32);
            impl Kind { pub const First: Kind = Kind(0); }
        };
        let header = "#define Special ((Handle)2)\r\n#define ONE \\\r\n  First ///< old\r\n\
                      #define Sort Kind\r\n#define Other Unknown\r\n";
        assert_eq!(
            missed_by_bindgen(header, &known.items, &[]),
            "pub const Special: Handle = 2 as _;\npub const ONE: Kind = Kind::First;\n\
             pub use self::Kind as Sort;\n"
        );
    }
}
