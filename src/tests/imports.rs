//! No two files import each other, so each can be understood without the other.
//!
//! An import counts against the file that defines the item, whichever module re-exports it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{Item, ItemMod, ItemUse, UseTree, Visibility};

/// The names along a path, such as `["plan", "order"]`. A module's own path starts below `crate`.
type Segments = Vec<String>;

/// What one file has to say about other files.
#[derive(Default)]
struct Module {
    /// The path behind each name that a `use` brings in.
    names: BTreeMap<String, Segments>,
    /// The paths that the file itself needs. One that it only re-exports is not among them.
    needed: Vec<Segments>,
}

impl Module {
    fn add_use(&mut self, tree: &UseTree, mut path: Segments, is_reexport: bool) {
        let (original, name) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_use(&step.tree, path, is_reexport);
            }
            UseTree::Group(group) => {
                for item in &group.items {
                    self.add_use(item, path.clone(), is_reexport);
                }
                return;
            }
            UseTree::Glob(_) => ("*".to_owned(), "*".to_owned()),
            UseTree::Name(item) => (item.ident.to_string(), item.ident.to_string()),
            UseTree::Rename(item) => (item.ident.to_string(), item.rename.to_string()),
        };
        if original != "self" {
            path.push(original);
        }
        let name = if name == "self" {
            path.last().unwrap().clone()
        } else {
            name
        };
        if !is_reexport {
            self.needed.push(path.clone());
        }
        self.names.insert(name, path);
    }
}

impl Visit<'_> for Module {
    fn visit_item_use(&mut self, item: &ItemUse) {
        let is_reexport = !matches!(item.vis, Visibility::Inherited);
        self.add_use(&item.tree, Vec::new(), is_reexport);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let segments = path
            .segments
            .iter()
            .map(|segment| segment.ident.to_string());
        self.needed.push(segments.collect());
        visit::visit_path(self, path);
    }

    /// A file's own unit tests may import anything.
    fn visit_item_mod(&mut self, _: &ItemMod) {}
}

#[derive(Default)]
struct Crate(BTreeMap<Segments, Module>);

impl Crate {
    /// Adds a file, and the files that its `mod` lines name. `read` gives a module's source.
    fn add(&mut self, path: Segments, read: &dyn Fn(&[String]) -> String) {
        let file = syn::parse_file(&read(&path)).unwrap();
        for item in &file.items {
            if let Item::Mod(child) = item
                && child.content.is_none()
                && !is_from_elsewhere(child)
            {
                self.add([&path[..], &[child.ident.to_string()]].concat(), read);
            }
        }
        let mut module = Module::default();
        module.visit_file(&file);
        self.0.insert(path, module);
    }

    /// Follows a path that is written in the module `from`, as far as it leads through our files.
    fn follow(&self, from: &[String], path: &[String]) -> Option<Target> {
        let mut module = from.to_vec();
        for segment in path {
            let child = [&module[..], std::slice::from_ref(segment)].concat();
            let imported = self.0[&module].names.get(segment);
            match (segment.as_str(), imported) {
                ("crate", _) => module.clear(),
                ("self", _) => {}
                ("super", _) => module.truncate(module.len() - 1),
                _ if self.0.contains_key(&child) => module = child,
                // As in `use serde_json::{self, Value}`, which names another crate.
                (_, Some(imported)) if imported[0] == *segment => return None,
                (_, Some(imported)) => match self.follow(&module, imported)? {
                    Target::Module(next) => module = next,
                    item => return Some(item),
                },
                (_, None) => return Some(Target::ItemOf(module)),
            }
        }
        Some(Target::Module(module))
    }

    fn pairs_that_import_each_other(&self) -> Vec<String> {
        let mut imports = BTreeSet::new();
        for (importer, module) in &self.0 {
            for path in &module.needed {
                if let Some(Target::ItemOf(definer)) = self.follow(importer, path) {
                    imports.insert((importer.clone(), definer));
                }
            }
        }
        let mut pairs = Vec::new();
        for (first, second) in &imports {
            if first < second && imports.contains(&(second.clone(), first.clone())) {
                pairs.push(format!("{} and {}", first.join("::"), second.join("::")));
            }
        }
        pairs
    }
}

/// Whether a module's file is outside `src`, as a `#[path]` says.
fn is_from_elsewhere(module: &ItemMod) -> bool {
    module
        .attrs
        .iter()
        .any(|attribute| attribute.path().is_ident("path"))
}

/// Where a path leads.
enum Target {
    Module(Segments),
    /// To something that this module defines.
    ItemOf(Segments),
}

fn read_from_src(module: &[String]) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("src")
        .join(module.join("/"));
    let file = if module.is_empty() {
        path.join("lib.rs")
    } else if path.with_extension("rs").exists() {
        path.with_extension("rs")
    } else {
        path.join("mod.rs")
    };
    std::fs::read_to_string(file).unwrap()
}

#[test]
fn no_two_files_import_each_other() {
    let mut ours = Crate::default();
    ours.add(Vec::new(), &read_from_src);
    assert_eq!(ours.pairs_that_import_each_other(), [] as [&str; 0]);
}

#[test]
fn a_circle_is_found_behind_a_reexport_or_a_full_path() {
    let read = |module: &[String]| {
        let source = match module.join("::").as_str() {
            "" => "mod top;",
            "top" => "mod a; mod b; mod c; pub use a::A; pub use c::C; struct Top(C);",
            "top::a" => "pub struct A(super::b::B);",
            "top::b" => "use crate::top::{self, A as Other}; pub struct B(Other);",
            _ => "use super::Top; pub struct C;",
        };
        source.to_owned()
    };
    let mut example = Crate::default();
    example.add(Vec::new(), &read);
    let expected = ["top and top::c", "top::a and top::b"];
    assert_eq!(example.pairs_that_import_each_other(), expected);
}
