//! Lists the files that each class folder of a build is made from.

use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use super::description::{Description, MavenModule, SourceSet};
use crate::project::files::{has_extension, slashed};
use crate::project::patterns::PathFilter;

/// Folders that no build reads its sources from.
const FOREIGN_FOLDERS: [&str; 3] = [".git", ".caseharden", "node_modules"];
const SOURCE_EXTENSIONS: [&str; 4] = ["java", "kt", "groovy", "scala"];

/// The main or the test half of a module.
#[derive(Clone, Copy)]
pub struct Half<'a> {
    pub module: &'a MavenModule,
    pub set: &'a SourceSet,
    pub is_test: bool,
}

/// What the build makes of an input file.
#[derive(Debug, PartialEq, Eq)]
pub enum Product {
    /// The class file of the source's own name, which a source need not have.
    Class(PathBuf),
    Copy(PathBuf),
}

/// In the order in which they are compiled.
pub fn halves(build: &Description) -> impl Iterator<Item = Half<'_>> {
    let compiled = build.modules.iter().filter(|it| !it.surefire.is_empty());
    compiled.flat_map(|module| {
        [(&module.main, false), (&module.test, true)].map(|(set, is_test)| Half {
            module,
            set,
            is_test,
        })
    })
}

/// Tells sources and resources from other files, and where their products go.
pub struct Inputs<'a> {
    half: Half<'a>,
    resource_filters: Vec<PathFilter>,
}

impl<'a> Inputs<'a> {
    pub fn of(half: Half<'a>) -> Result<Self> {
        let resources = half.set.resources.iter();
        let filters = resources.map(|it| PathFilter::of_globs(&it.includes, &it.excludes));
        Ok(Self {
            half,
            resource_filters: filters.collect::<Result<_>>()?,
        })
    }

    /// Sources, resources, and all else in `src/main` or `src/test`, which a plugin may turn into
    /// sources. What the build itself generates is no input.
    pub fn files(&self, state_dir: &Path) -> Vec<PathBuf> {
        let Half {
            module,
            set,
            is_test,
        } = self.half;
        let walk = |folder: &Path, depth: usize| {
            let entries = WalkDir::new(folder).follow_links(true).max_depth(depth);
            let entries = entries.into_iter().filter_entry(|entry| {
                let path = entry.path();
                !path.starts_with(&module.build_dir)
                    && ![state_dir, &module.main.output, &module.test.output].contains(&path)
                    && !FOREIGN_FOLDERS.iter().any(|name| path.ends_with(name))
            });
            let files = entries.flatten().filter(|it| it.file_type().is_file());
            files.map(walkdir::DirEntry::into_path).collect::<Vec<_>>()
        };
        let usual = module
            .dir
            .join("src")
            .join(if is_test { "test" } else { "main" });
        let mut files = walk(&usual, usize::MAX);
        files.retain(|file| !is_left_by_a_tool(file));
        let roots = set.roots.iter().filter(|root| !root.starts_with(&usual));
        let mut others: Vec<_> = roots.flat_map(|root| walk(root, usize::MAX)).collect();
        for resources in &set.resources {
            others.extend(walk(&resources.dir, deepest(&resources.includes)));
        }
        files.extend(
            others
                .into_iter()
                .filter(|it| !self.products(it).is_empty()),
        );
        files.sort();
        files.dedup();
        files
    }

    /// Works from the path alone, so it also serves for a file that has been deleted.
    pub fn products(&self, file: &Path) -> Vec<Product> {
        let set = self.half.set;
        let mut products = Vec::new();
        if SOURCE_EXTENSIONS.iter().any(|it| has_extension(file, it)) {
            let relative = set
                .roots
                .iter()
                .filter_map(|root| file.strip_prefix(root).ok());
            let class = |it: &Path| Product::Class(set.output.join(it.with_extension("class")));
            products.extend(relative.min_by_key(|it| it.iter().count()).map(class));
        }
        for (resources, filter) in set.resources.iter().zip(&self.resource_filters) {
            if let Ok(relative) = file.strip_prefix(&resources.dir)
                && filter.accepts(&slashed(&resources.dir, file))
            {
                products.push(Product::Copy(resources.target.join(relative)));
            }
        }
        products
    }
}

/// Backups and hidden files of editors and version control, most of which Maven does not copy.
pub fn is_left_by_a_tool(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with(['.', '#']) || name.ends_with('~')
}

/// Many builds take a licence or two from the project's root, which need not be walked for them.
fn deepest(includes: &[String]) -> usize {
    let depth = |glob: &String| {
        if glob.contains("**") || glob.contains('%') || glob.ends_with(['/', '\\']) {
            usize::MAX
        } else {
            glob.split(['/', '\\']).count()
        }
    };
    includes.iter().map(depth).max().unwrap_or(usize::MAX)
}
