//! Takes the device code from a preprocessed CUDA file.
//!
//! Host functions and host variables are left out here. What remains may still be for the host alone,
//! such as a class that holds a `std::string`. It does no harm, since a kernel is compiled with only
//! the declarations that it reaches by name.

mod host_only;
mod text;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Write;
use std::ops::Range;

use hip_cuda_source::{COPIES, Piece, Role};

use self::host_only::{HostOnly, defines_host_variables};
use self::text::Changes;
use crate::declarations::{Declaration, Function, Kind};
use crate::host_side::{INITIAL, INLINE, MANAGED};
use crate::parameters;
use crate::tokens::{Source, is_identifier};

/// Members that the language and the built-in headers use without naming them in the source.
const IMPLICIT_MEMBERS: [&str; 8] = [
    "operator",
    "begin",
    "end",
    "value_type",
    "difference_type",
    "pointer",
    "reference",
    "iterator_category",
];

/// Makes a use an error when the file is built. Otherwise the first launch would find it.
const DEFINED_ELSEWHERE: &str = "__attribute__((unavailable(\
    \"hip-rs's nvcc does not link device code, so define it in this file or in a header\")))";

/// Whether there is host code that shares the `__managed__` variables.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum HostCode {
    Linked,
    Absent,
}

/// The pieces of a file's device code.
pub(crate) fn cut(
    source: &Source<'_>,
    declarations: &[Declaration<'_>],
    host_code: HostCode,
) -> Vec<Piece> {
    let is_managed = |it: &&Declaration<'_>| {
        host_code == HostCode::Linked && it.defines_symbols() && it.has("__managed__")
    };
    let managed = declarations.iter().filter(is_managed).flat_map(|declaration| {
        declaration.declarators.iter().map(|&at| (source.word(at), &*declaration.scope))
    });
    let [mut templates, mut defined] = [(); 2].map(|()| HashSet::new());
    for declaration in declarations {
        if let Kind::Function(function) = &declaration.kind {
            templates.extend(declaration.template.map(|_| source.word(function.name)));
            defined.extend(function.body.as_ref().map(|_| source.word(function.name)));
        }
        if declaration.defines_symbols() {
            defined.extend(declaration.declarators.iter().map(|&at| source.word(at)));
        }
    }
    let mut cutter = Cutter {
        source,
        declarations,
        pieces: Vec::new(),
        open_classes: Vec::new(),
        classes: HashMap::new(),
        host_only: HostOnly::new(source),
        templates,
        defined,
        bases: possible_bases(source, declarations),
        managed: managed.collect(),
    };
    for (index, declaration) in declarations.iter().enumerate() {
        cutter.close_classes_inside(declaration.class);
        if declaration.class == cutter.open_classes.last().map(|it| it.0) {
            cutter.add(index, declaration);
        }
    }
    cutter.close_classes_inside(None);
    cutter.pieces
}

/// The names in the lists of base classes, and those that an alias there stands for. `None` if any class
/// may be a base, as where one is a template's parameter.
fn possible_bases<'a>(
    source: &Source<'a>,
    declarations: &[Declaration<'a>],
) -> Option<HashSet<&'a str>> {
    let mut bases = HashSet::new();
    for class in declarations.iter().filter(|it| matches!(it.kind, Kind::Class { .. })) {
        let colon = source.find(class.specifiers..class.tokens.end, &[":"]);
        bases.extend(source.words(colon..class.tokens.end));
    }
    // An alias comes after what it names.
    for alias in declarations.iter().rev().filter(|it| it.has("typedef") || it.has("using")) {
        if alias.declarators.iter().any(|&at| bases.contains(source.word(at))) {
            bases.extend(source.words(alias.tokens.clone()));
        }
    }
    let is_open = |declaration: &Declaration<'_>| {
        let mut parameters =
            declaration.template.unwrap_or(declaration.specifiers)..declaration.specifiers;
        parameters.any(|at| {
            matches!(source.before(at), "class" | "typename" | "...")
                && is_identifier(source.word(at))
                && bases.contains(source.word(at))
        })
    };
    let mut types = declarations.iter().filter(|it| !matches!(it.kind, Kind::Function(_)));
    (!bases.contains("decltype") && !types.any(is_open)).then_some(bases)
}

struct Cutter<'s, 'a> {
    source: &'s Source<'a>,
    declarations: &'s [Declaration<'a>],
    pieces: Vec<Piece>,
    /// The classes around the current declaration: the index of each one's declaration, and its piece.
    open_classes: Vec<(usize, usize)>,
    /// The latest piece that defines a class of each name.
    classes: HashMap<&'a str, usize>,
    host_only: HostOnly<'s, 'a>,
    /// The names of the functions' templates.
    templates: HashSet<&'a str>,
    /// The names of the functions and the device variables that this file defines.
    defined: HashSet<&'a str>,
    /// The names of the classes that another may derive from, unless it could be any.
    bases: Option<HashSet<&'a str>>,
    /// The managed variables, with their scopes.
    managed: HashMap<&'a str, &'s str>,
}

impl<'a> Cutter<'_, 'a> {
    fn close_classes_inside(&mut self, class: Option<usize>) {
        while let Some((index, piece)) = self.open_classes.pop_if(|it| Some(it.0) > class) {
            let declaration = &self.declarations[index];
            let Kind::Class { end } = &declaration.kind else { continue };
            let piece = Piece { parent: Some(piece), ..self.data(declaration, end.clone()) };
            self.pieces.push(Piece { declares: Vec::new(), ..piece });
        }
    }

    fn add(&mut self, index: usize, declaration: &Declaration<'a>) {
        let source = self.source;
        let piece = match &declaration.kind {
            _ if self.host_only.judge(declaration) => None,
            Kind::Frame => self.frame(declaration),
            Kind::Function(function) => self.function(declaration, function),
            _ => Some(self.data(declaration, declaration.tokens.clone())),
        };
        let Some(mut piece) = piece else { return };
        piece.parent = self.open_classes.last().map(|it| it.1).or(piece.parent);
        if let Kind::Class { .. } = declaration.kind {
            self.open_classes.push((index, self.pieces.len()));
            for &name in &declaration.types {
                self.classes.insert(source.word(name), self.pieces.len());
            }
        }
        self.pieces.push(piece);
        self.pieces.extend(self.copy_of_constant(declaration));
    }

    fn frame(&self, declaration: &Declaration<'_>) -> Option<Piece> {
        let text = self.source.joined(declaration.tokens.clone());
        let text = match Vec::from_iter(self.source.words(declaration.tokens.clone()))[..] {
            // With a name, its kernels and variables can be found from outside.
            ["namespace", "{"] => "inline namespace __hip_rs_anonymous {".to_owned(),
            [pragma] if pragma.starts_with('#') && !pragma.contains(" pack") => return None,
            _ => text,
        };
        Some(Piece { text: text + "\n", ..Piece::default() })
    }

    /// The piece of the class that `name` is a member of, if it is written as `Class::name`.
    fn owner(&self, name: usize) -> Option<usize> {
        self.classes.get(self.source.qualifier(name)?).copied()
    }

    fn function(&self, declaration: &Declaration<'_>, function: &Function) -> Option<Piece> {
        let source = self.source;
        let name = source.word(function.name);
        let is_defaulted = ["default", "delete"].contains(&source.before(declaration.last()));
        let is_kernel = declaration.has("__global__");
        let is_for_device = is_kernel || declaration.has_any(&["__device__", "constexpr"]);
        // A trait may name such a function in a `decltype`.
        let is_only_declared = self.templates.contains(name) && !self.defined.contains(name);
        if !(is_for_device || is_defaulted || is_only_declared) {
            let text = self.layout_keeper(declaration, function)?;
            return Some(Piece {
                text: format!("__host__ __device__ {text}\n"),
                ..Piece::default()
            });
        }
        let parameters = parameters::read(source, function.parameters);
        let parameters = parameters.iter().filter(|it| it.is_named).map(|it| source.word(it.at));
        let parameters = Vec::from_iter(parameters);
        let mut changes = with_external_linkage(declaration);
        // AMD's compiler wants the qualifiers on every declaration, even one that is never called.
        let added = if is_for_device || is_defaulted {
            &declaration.inherited[..]
        } else {
            &["__host__", "__device__"]
        };
        self.prepend(declaration, &added.join(" "), &mut changes);
        if !(is_kernel || is_only_declared || declaration.has_initial_value)
            && self.is_elsewhere(name)
        {
            self.prepend(declaration, DEFINED_ELSEWHERE, &mut changes);
        }
        let mut pointers = Vec::new();
        if let Some(body) = &function.body {
            pointers = self.bind_managed(declaration, body, &parameters, &mut changes);
        }
        let mut piece = text::piece(self.source, declaration.tokens.clone(), &changes, &parameters);
        piece.uses.extend(pointers);
        piece.parent = self.owner(function.name);

        let is_virtual = declaration.has_any(&["virtual", "override", "final"]);
        let is_member = declaration.class.is_some() || piece.parent.is_some();
        piece.declares = if is_member {
            let is_implicit =
                is_virtual || declaration.has("friend") || IMPLICIT_MEMBERS.contains(&name);
            Vec::from_iter((!is_implicit).then(|| name.to_owned()))
        } else if name == "operator" {
            let operands = source.words(function.parameters..source.partner(function.parameters));
            operands.filter(|word| self.classes.contains_key(word)).map(str::to_owned).collect()
        } else {
            vec![name.to_owned()]
        };
        // A virtual function's definition outside its class does not say that it is one.
        if is_virtual {
            piece.uses.push(name.to_owned());
        }
        piece.has_state = is_virtual && declaration.has("__device__")
            || function.body.clone().is_some_and(|body| self.has_static_variable(body));
        if is_kernel && declaration.has("template") {
            piece.role = Role::Instantiation;
        } else if is_kernel && function.body.is_some() {
            piece.role = Role::Kernel;
        }
        Some(piece)
    }

    /// What takes the place of a host's member function that has a say in its class's layout. A virtual
    /// one adds a pointer. A special one lets a derived class use the padding at the end of its base.
    fn layout_keeper(&self, declaration: &Declaration<'_>, function: &Function) -> Option<String> {
        let (source, at) = (self.source, function.name);
        if declaration.has("virtual") {
            return Some(format!("virtual void __hip_rs_for_host_{at}() {{}}"));
        }
        let class = source.word(*self.declarations[declaration.class?].types.first()?);
        if self.bases.as_ref().is_some_and(|bases| !bases.contains(class)) {
            return None;
        }
        let parameters =
            Vec::from_iter(source.words(function.parameters..source.partner(function.parameters)));
        match [source.before(at), source.word(at), source.word(at + 1)] {
            ["~", ..] => Some(format!("~{class}() {{}}")),
            // A variable in shared or device memory needs this one.
            [_, name, _]
                if name == class && parameters.iter().all(|it| ["(", "void"].contains(it)) =>
            {
                Some(format!("{class}() {{}}"))
            }
            [_, name, _] if name == class => {
                Some(format!("{class}(char (&)[{at}], decltype(nullptr));"))
            }
            [_, "operator", "="] if parameters.contains(&class) && !parameters.contains(&"&&") => {
                Some(format!("{class}& operator=(const {class}&);"))
            }
            _ => None,
        }
    }

    fn prepend(&self, declaration: &Declaration<'_>, text: &str, changes: &mut Changes) {
        let at = declaration.specifiers;
        let first = changes.get(&at).map_or(self.source.word(at), String::as_str);
        changes.insert(at, format!("{text} {first}"));
    }

    fn is_elsewhere(&self, name: &str) -> bool {
        let is_built_in = name.starts_with("__") || ["printf", "malloc", "free"].contains(&name);
        !is_built_in && !self.defined.contains(name)
    }

    fn has_static_variable(&self, body: Range<usize>) -> bool {
        let source = self.source;
        body.clone().filter(|&at| source.word(at) == "static").any(|at| {
            let mut specifiers =
                source.words(at - 1..source.find(at..body.end, &["=", ";", "(", "{"]));
            !specifiers.any(|word| ["const", "constexpr", "__shared__"].contains(&word))
        })
    }

    /// Starts a function with a reference to each managed variable that it names. A local variable
    /// hides that reference as it hid the variable. Gives the pointers that they come from.
    fn bind_managed(
        &self,
        declaration: &Declaration<'_>,
        body: &Range<usize>,
        parameters: &[&str],
        changes: &mut Changes,
    ) -> Vec<String> {
        let is_member = |name: &str| {
            let members = self.declarations.iter().filter(|it| it.class.is_some());
            members.flat_map(|it| &it.declarators).any(|&at| self.source.word(at) == name)
        };
        let is_in_class = declaration.class.is_some()
            || self.source.words(declaration.tokens.start..body.start).any(|word| word == "::");
        let names = self.source.words(body.clone()).filter(|name| self.managed.contains_key(name));
        let (mut start, mut pointers) = ("{".to_owned(), Vec::new());
        for name in BTreeSet::from_iter(names) {
            if !(parameters.contains(&name) || is_in_class && is_member(name)) {
                _ = write!(start, " auto& {name} = *{}{MANAGED}{name};", self.managed[name]);
                pointers.push(format!("{MANAGED}{name}"));
            }
        }
        if !pointers.is_empty() {
            changes.extend([(body.start, start + " {"), (body.end - 1, "} }".to_owned())]);
        }
        pointers
    }

    /// A piece of a declaration that is no function.
    fn data(&self, declaration: &Declaration<'_>, tokens: Range<usize>) -> Piece {
        let source = self.source;
        let is_symbol =
            declaration.defines_symbols() && self.constant_words(declaration).is_empty();
        let mut changes =
            if is_symbol { with_external_linkage(declaration) } else { Changes::new() };
        let mut names =
            Vec::from_iter(declaration.declarators.iter().map(|&at| source.word(at).to_owned()));
        let is_declared = declaration.is_device_variable() && declaration.template.is_none();
        if is_declared && names.iter().all(|name| !self.defined.contains(&**name)) {
            self.prepend(declaration, DEFINED_ELSEWHERE, &mut changes);
        }
        let is_managed = is_symbol && declaration.has("__managed__") && !self.managed.is_empty();
        let mut pointers = String::new();
        if is_managed {
            for (&at, name) in declaration.declarators.iter().zip(&mut names) {
                changes.insert(at, format!("{INITIAL}{name}"));
                _ = writeln!(pointers, "__device__ decltype({INITIAL}{name})* {MANAGED}{name};");
                name.insert_str(0, MANAGED);
            }
        }
        let mut piece = text::piece(self.source, tokens.clone(), &changes, &[]);
        if tokens.end > declaration.last() {
            piece.text += &pointers;
        }
        if is_symbol {
            piece.role = Role::Variables(
                names.iter().map(|it| format!("{}{it}", declaration.scope)).collect(),
            );
            piece.has_state = true;
        }
        piece.parent = declaration
            .declarators
            .first()
            .filter(|_| !declaration.has("using"))
            .and_then(|&at| self.owner(at));
        if declaration.has("friend")
            && declaration.declarators.iter().all(|&at| source.word(at + 1) == ";")
        {
            piece.uses.clear();
        }
        if !self.is_always_needed(declaration, &names) {
            names.retain(|_| declaration.types.is_empty() || !defines_host_variables(declaration));
            names.extend(declaration.types.iter().map(|&at| source.word(at).to_owned()));
            piece.declares = names;
        }
        piece
    }

    /// The words that make a variable itself constant, and not only what it points to.
    fn constant_words(&self, declaration: &Declaration<'_>) -> Vec<usize> {
        let is = |at: usize, word| self.source.word(at) == word;
        let head = declaration.specifiers..declaration.declarators[0];
        let last = head.clone().rfind(|&at| is(at, "const") || is(at, "*"));
        head.filter(|&at| is(at, "constexpr") || is(at, "const") && Some(at) == last).collect()
    }

    /// What host code gets when it asks for a constant. Kernels keep the original, which the compiler
    /// may fold away.
    fn copy_of_constant(&self, declaration: &Declaration<'_>) -> Option<Piece> {
        let is_plain = declaration.defines_symbols() && matches!(declaration.kind, Kind::Other);
        let words = Some(is_plain.then(|| self.constant_words(declaration))?)
            .filter(|it| !it.is_empty())?;
        let mut changes = with_external_linkage(declaration);
        changes.extend(words.into_iter().map(|at| (at, String::new())));
        let piece = text::piece(self.source, declaration.tokens.clone(), &changes, &[]);
        let name = |&at| format!("{}{COPIES}::{}", declaration.scope, self.source.word(at));
        Some(Piece {
            text: format!("namespace {COPIES} {{{}}}\n", piece.text),
            declares: vec![COPIES.to_owned()],
            role: Role::Variables(declaration.declarators.iter().map(name).collect()),
            ..piece
        })
    }

    /// Whether a declaration counts even where nothing names it.
    fn is_always_needed(&self, declaration: &Declaration<'_>, names: &[String]) -> bool {
        if declaration.has("using") && declaration.has("namespace") {
            return true;
        }
        let is_named_member = declaration.has_any(&["static", "using", "typedef"])
            || matches!(declaration.kind, Kind::Class { .. }) && names.is_empty();
        let is_implicit = names.iter().any(|name| IMPLICIT_MEMBERS.contains(&&**name));
        declaration.class.is_some() && (is_implicit || !is_named_member)
    }
}

/// A kernel or a variable must be found from outside its module, which it cannot be if it is local to
/// its file, or if its type or a template's argument is.
fn with_external_linkage(declaration: &Declaration<'_>) -> Changes {
    let mut changes = Changes::new();
    let is_function = matches!(declaration.kind, Kind::Function(_));
    let is_unnamed = matches!(declaration.kind, Kind::Class { .. }) && declaration.types.is_empty();
    let needs_inline =
        is_function && !declaration.has("__global__") && !declaration.has_any(&INLINE);
    for &(at, word) in declaration.words.iter().filter(|_| declaration.class.is_none()) {
        let replacement = match word {
            "static" if needs_inline => "inline".to_owned(),
            "static" => String::new(),
            "struct" | "union" | "class" if is_unnamed => format!("{word} __hip_rs_unnamed_{at}"),
            _ => continue,
        };
        changes.insert(at, replacement);
    }
    changes
}
