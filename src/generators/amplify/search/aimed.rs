//! The default distributor: the gaps take turns, and each edits the sketches that came nearest to it.

use anyhow::Result;
use rand::Rng;

use super::Search;
use crate::edits::Editor;
use crate::sketch::Sketch;
use crate::values::Variation;

/// A gap's trials start from this many of the sketches nearest to it.
const MOST_STARTS: usize = 48;
const ATTEMPTS_AT_A_NEW_SKETCH: u32 = 16;
/// What it costs a gap, in trials, when none of those gives one.
const BARREN_COST: u32 = 8;

impl Search<'_, '_> {
    pub(super) fn aim(&mut self) -> Result<()> {
        let mut any = true;
        while std::mem::take(&mut any) && self.goes_on() {
            for gap in 0..self.gaps.len() {
                let waypoint = self.gaps[gap].aim.gap;
                let is_past = self.pursuer.as_ref().is_some_and(|it| it.is_past(waypoint));
                if !is_past && self.gaps[gap].deserves_a_trial(self.context.settings.effort) {
                    any = true;
                    let cost =
                        match (0..ATTEMPTS_AT_A_NEW_SKETCH).find_map(|_| self.new_sketch(gap)) {
                            Some(sketch) => self.trial(sketch, Some(gap))?.0,
                            None => BARREN_COST,
                        };
                    self.gaps[gap].trials += cost;
                }
            }
        }
        Ok(())
    }

    fn new_sketch(&mut self, gap: usize) -> Option<Sketch> {
        let (gap, settings) = (&self.gaps[gap], &self.context.settings.amplifying);
        // Squaring favours the front of a list without shutting out the rest.
        let skew = self.chance.random::<f64>().powi(2);
        let position = |length: usize| (skew * length.min(MOST_STARTS) as f64) as usize;
        let entry = match !gap.fresh.is_empty() && self.chance.random_ratio(2, 5) {
            true => &self.pool[gap.fresh[gap.fresh.len() - 1 - position(gap.fresh.len())]],
            false => &self.pool[gap.starts[position(gap.starts.len())].2],
        };
        let before_gap = gap.aim.method.start..=gap.aim.gap.0;
        let nearby = entry
            .closest
            .iter()
            .rev()
            .filter(|(no, ..)| before_gap.contains(&no.0));
        let at_gap = entry.closest.iter().filter(|(no, ..)| *no == gap.aim.gap);
        let operands = at_gap.cycle().take(4).chain(nearby.take(4));
        let operands: Vec<_> = operands.map(|(_, left, right)| (*left, *right)).collect();
        let mut editor = Editor {
            variation: Variation {
                near: &gap.constants,
                far: &self.far,
                operands: &operands,
                tries_limits: false,
                chance: &mut self.chance,
            },
            supplies: self.context.supplies,
            doors: &gap.doors,
            invents: false,
        };
        let edited = |editor: &mut Editor, sketch: &Sketch| {
            let kind = gap.pick_amplifier(settings, editor.variation.chance)?;
            let may_go_on = settings.iterations.is_none_or(|most| sketch.edits < most);
            may_go_on.then(|| editor.edit(kind, sketch))?
        };
        let mut sketch = edited(&mut editor, &entry.sketch)?;
        while editor.variation.chance.random_ratio(2, 5) {
            sketch = edited(&mut editor, &sketch).unwrap_or(sketch);
        }
        let made = self
            .made
            .entry((sketch.parent.clone(), sketch.edits))
            .or_default();
        let is_new = settings.max_sketches.is_none_or(|most| *made < most)
            && !self.hazards.are_in(&sketch)
            && self.tried.insert(sketch.digest());
        *made += usize::from(is_new);
        is_new.then_some(sketch)
    }
}
