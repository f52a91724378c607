//! Lists the files that each class folder of a build is made from.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use crate::project::files::{has_extension, slashed};
use crate::project::patterns::PathFilter;

/// Folders that no build reads its sources from.
pub const FOREIGN_FOLDERS: [&str; 4] = [".git", ".gradle", ".caseharden", "node_modules"];
pub const SOURCE_EXTENSIONS: [&str; 4] = ["java", "kt", "groovy", "scala"];

/// What goes into one class folder.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SourceSet {
    pub roots: Vec<PathBuf>,
    pub resources: Vec<Resources>,
    pub output: PathBuf,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Resources {
    pub dir: PathBuf,
    /// The folder that they are copied to.
    pub target: PathBuf,
    pub includes: Vec<String>,
    pub excludes: Vec<String>,
}

/// A class folder of a module, such as its main or its test half, and its place in the build.
#[derive(Clone, Debug, Default)]
pub struct Half {
    pub set: SourceSet,
    /// Those of the files below its roots that are compiled into it.
    pub extensions: &'static [&'static str],
    /// Such as `src/main`: any file there may be turned into sources by a plugin.
    pub usual: Option<PathBuf>,
    pub build_dir: PathBuf,
    /// The class folders of its module, which are never inputs.
    pub siblings: Vec<PathBuf>,
    /// What it is compiled against, for a tool that leaves outdated classes behind.
    pub upstream: Vec<PathBuf>,
}

/// What the build makes of an input file.
#[derive(Debug, PartialEq, Eq)]
pub enum Product {
    /// The class file of the source's own name, which a source need not have.
    Class(PathBuf),
    Copy(PathBuf),
}

/// Tells sources and resources from other files, and where their products go.
pub struct Inputs<'a> {
    half: &'a Half,
    resource_filters: Vec<PathFilter>,
}

impl<'a> Inputs<'a> {
    pub fn of(half: &'a Half) -> Result<Self> {
        let resources = half.set.resources.iter();
        let filters = resources.map(|it| PathFilter::of_globs(&it.includes, &it.excludes));
        Ok(Self {
            half,
            resource_filters: filters.collect::<Result<_>>()?,
        })
    }

    /// Sources, resources, and all else in the usual folder. What the build generates is no input.
    pub fn files(&self, state_dir: &Path) -> Vec<PathBuf> {
        let Half {
            set,
            usual,
            build_dir,
            siblings,
            ..
        } = self.half;
        let walk = |folder: &Path, depth: usize| {
            let entries = WalkDir::new(folder).follow_links(true).max_depth(depth);
            let entries = entries.into_iter().filter_entry(|entry| {
                let path = entry.path();
                !path.starts_with(build_dir)
                    && path != state_dir
                    && !siblings.iter().any(|it| it == path)
                    && !FOREIGN_FOLDERS.iter().any(|name| path.ends_with(name))
            });
            let files = entries.flatten().filter(|it| it.file_type().is_file());
            files.map(walkdir::DirEntry::into_path).collect::<Vec<_>>()
        };
        let mut files: Vec<_> = usual.iter().flat_map(|it| walk(it, usize::MAX)).collect();
        files.retain(|file| !is_left_by_a_tool(file));
        let is_usual = |root: &PathBuf| usual.as_ref().is_some_and(|it| root.starts_with(it));
        let roots = set.roots.iter().filter(|root| !is_usual(root));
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
        let set = &self.half.set;
        let mut products = Vec::new();
        if self
            .half
            .extensions
            .iter()
            .any(|it| has_extension(file, it))
        {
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

/// Backups and hidden files of editors and version control, most of which no build copies.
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
