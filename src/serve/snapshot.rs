//! All that the page can show, gathered for a copy that needs no server.

use std::collections::BTreeMap;
use std::time::SystemTime;

use anyhow::Result;
use serde::Serialize;

use super::review::Proposals;
use super::routes::MAX_GAPS;
use super::site::Overview;
use super::{Site, page};
use crate::coverage::{self, LineFigures, View};
use crate::failure::Failure;
use crate::map::{GapQuery, Gaps, Graph, Level, Map, NodeCoverage, Query, Source, SourceState};
use crate::report::Report;

/// Beyond this a browser takes too long to open the file.
const MAX_METHODS: usize = 60_000;
/// As the page asks for them.
const BUNDLE: usize = 8;

#[derive(Serialize)]
struct Snapshot<'a> {
    made_at: u64,
    overview: Overview,
    coverage: coverage::Summary,
    proposals: Proposals,
    graphs: BTreeMap<&'static str, Graph>,
    files: BTreeMap<&'a str, &'a str>,
    /// Each goes by its first class.
    sources: BTreeMap<&'a str, Source>,
    views: BTreeMap<View, Differences<'a>>,
}

/// From the combined view.
#[derive(Serialize)]
struct Differences<'a> {
    gaps: Gaps,
    nodes: BTreeMap<String, NodeCoverage>,
    sources: BTreeMap<&'a str, Lines>,
}

#[derive(Serialize)]
struct Lines {
    state: SourceState,
    lines: Vec<LineFigures>,
}

impl Site {
    /// Proposals are those of the `chosen` run, or else of the latest ones.
    pub fn to_html(&self, chosen: Option<&Report>) -> Result<String> {
        let map = self.map()?;
        let methods = map.summary()?.methods;
        if methods > MAX_METHODS {
            return Err(Failure::usage(
                format!(
                    "the map has {methods} methods, and a saved page holds at most {MAX_METHODS}"
                ),
                "Name the classes of one module, or use `caseharden serve`.",
            ));
        }
        let mut snapshot = Snapshot {
            made_at: SystemTime::UNIX_EPOCH.elapsed()?.as_secs(),
            overview: self.overview(chosen)?,
            coverage: map.figures.summary()?,
            proposals: self.proposals(chosen)?,
            graphs: BTreeMap::new(),
            files: BTreeMap::new(),
            sources: BTreeMap::new(),
            views: BTreeMap::new(),
        };
        for (name, level) in [("method", Level::Method), ("class", Level::Class)] {
            let query = Query {
                level,
                bundle: BUNDLE,
                ..Query::default()
            };
            snapshot.graphs.insert(name, map.whole(&query)?);
        }
        for classes in map.classes_by_file() {
            snapshot
                .files
                .extend(classes.iter().map(|class| (*class, classes[0])));
            snapshot
                .sources
                .insert(classes[0], map.source(classes[0], &View::Combined)?);
        }
        for view in map.figures.views() {
            let differences = snapshot.differences(&map, &view)?;
            snapshot.views.insert(view, differences);
        }
        Ok(page::with_snapshot(&serde_json::to_string(&snapshot)?))
    }
}

impl<'a> Snapshot<'a> {
    fn differences(&self, map: &Map, view: &View) -> Result<Differences<'a>> {
        let mut differences = Differences {
            gaps: map.gaps(&GapQuery {
                view: view.clone(),
                limit: MAX_GAPS,
                ..GapQuery::default()
            })?,
            nodes: BTreeMap::new(),
            sources: BTreeMap::new(),
        };
        if *view == View::Combined {
            return Ok(differences);
        }
        let mut nodes = map.coverage_by_id(view)?;
        for node in self.graphs.values().flat_map(|it| &it.nodes) {
            let different = nodes
                .remove_entry(&node.id)
                .filter(|(_, it)| *it != node.coverage);
            differences.nodes.extend(different);
        }
        for (class, combined) in &self.sources {
            let Source { state, lines, .. } = map.source(class, view)?;
            if state != combined.state || lines != combined.lines {
                differences.sources.insert(class, Lines { state, lines });
            }
        }
        Ok(differences)
    }
}
