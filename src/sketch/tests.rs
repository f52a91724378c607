//! Properties of the edits of a sketch.

use std::collections::BTreeMap;
use std::sync::Arc;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;

use super::*;

/// Each step's type is its first position, by which it can be known after an edit.
fn sketch_of(shape: Vec<Vec<Index>>) -> Sketch {
    let step = |(at, inputs): (usize, Vec<Index>)| {
        let inputs = inputs.iter().filter(|_| at > 0).map(|it| it.index(at));
        Step::new(
            Op::Array { spread: false },
            Type::new(&at.to_string()),
            inputs.collect(),
        )
    };
    let declaring = HostClass {
        class: "T".to_owned(),
        ..HostClass::default()
    };
    let host = Host {
        runs_in: "T".to_owned(),
        declaring: Arc::new(declaring),
        uses_mocks: false,
        has_rows: false,
        one_at_a_time: false,
    };
    Sketch {
        host: Arc::new(host),
        parent: "test".into(),
        steps: shape.into_iter().enumerate().map(step).collect(),
        expected_exception: None,
        seed_fuel: None,
        edits: 0,
        has_platform_line_ends: false,
        left_out: Vec::new(),
    }
}

fn sketches() -> impl Strategy<Value = Sketch> {
    prop::collection::vec(prop::collection::vec(any::<Index>(), 0..3), 2..14).prop_map(sketch_of)
}

/// Each step with its inputs, all by their first positions.
fn wiring(sketch: &Sketch) -> BTreeMap<usize, Vec<usize>> {
    let origin = |step: &Step| step.ty.text().parse().unwrap();
    let inputs = |step: &Step| {
        step.inputs
            .iter()
            .map(|it| origin(&sketch.steps[*it]))
            .collect()
    };
    sketch
        .steps
        .iter()
        .map(|step| (origin(step), inputs(step)))
        .collect()
}

fn is_part_of(part: &Sketch, whole: &Sketch) -> bool {
    let whole = wiring(whole);
    let in_order = part
        .steps
        .iter()
        .enumerate()
        .all(|(at, step)| step.inputs.iter().all(|it| *it < at));
    in_order
        && wiring(part)
            .iter()
            .all(|(step, inputs)| whole[step] == *inputs)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_step_can_go_unless_the_last_one_needs_it(sketch in sketches(), place: Index) {
        let at = place.index(sketch.last());
        let is_needed = wiring(&sketch.keeping([sketch.last()])).contains_key(&at);
        let shorter = sketch.without(at);
        prop_assert_eq!(shorter.is_none(), is_needed);
        if let Some(shorter) = shorter {
            prop_assert!(is_part_of(&shorter, &sketch) && !wiring(&shorter).contains_key(&at));
            prop_assert_eq!(&shorter.last_step().ty, &sketch.last_step().ty);
        }
    }

    #[test]
    fn a_cut_keeps_the_earlier_effects(sketch in sketches(), place: Index) {
        let at = place.index(sketch.last());
        let shorter = sketch.ending_at(at);
        prop_assert!(is_part_of(&shorter, &sketch));
        prop_assert_eq!(&shorter.last_step().ty, &sketch.steps[at].ty);
        prop_assert!(sketch.effects().iter().all(|it| *it > at || wiring(&shorter).contains_key(it)));
    }

    #[test]
    fn an_insertion_rewires_nothing(sketch in sketches(), place: Index) {
        let mut longer = sketch.clone();
        longer.insert(place.index(sketch.last()), Step::value(Literal::Null, Type::new("99")));
        prop_assert!(is_part_of(&sketch, &longer));
    }
}
