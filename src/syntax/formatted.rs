//! Takes our own lines back out of a file that a formatter has rewritten.

use anyhow::Result;

use super::code::Code;
use super::{Addition, Import, Place, Source, imports, outline};

impl Source {
    /// `addition` as this file has it, which is `original` with the addition and then formatted.
    /// What the formatter did to other lines is left behind. `None` if it cannot be found.
    pub fn as_formatted(&self, addition: &Addition, original: &Self) -> Result<Option<Addition>> {
        if let Some(kotlin) = self.kotlin() {
            return Ok(kotlin.as_formatted(addition));
        }
        let nodes = match addition.place {
            Place::InTest { .. } => self.added_statements(addition)?.unwrap_or_default(),
            _ => (self.methods(&addition.host))
                .filter(|it| outline::name_of(*it, self.text()) == addition.name)
                .collect(),
        };
        let (Some(first), Some(last)) = (nodes.first(), nodes.last()) else {
            return Ok(None);
        };
        if !outline::starts_its_line(*first, self.text()) {
            return Ok(None);
        }
        let lines = outline::lines_with_comments(*first, *last, self.text());
        let mut formatted = Addition {
            text: outline::dedented(lines, outline::indentation(*first, self.text())),
            import_groups: imports::groups(self),
            ..addition.clone()
        };

        // A formatter may drop an import, or bring one in to shorten a name.
        let code = Code::of(&formatted)?;
        let used = imports::names_used(code.method()?, code.text());
        let is_ours = |import: &&Import| {
            addition.imports.contains(import)
                || (!original.imports().contains(import) && import.is_named_in(&used))
        };
        let mut needed: Vec<_> = self.imports().iter().filter(is_ours).cloned().collect();
        let is_lost = |it: &&Import| it.is_named_in(&used) && !self.imports().contains(it);
        needed.extend(addition.imports.iter().filter(is_lost).cloned());
        needed.sort();
        formatted.imports = needed;
        if formatted.imports.is_empty() {
            formatted.import_groups.clear();
        }
        Ok(Some(formatted))
    }
}
