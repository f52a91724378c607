//! Both readers, on generated data and on damaged copies of it.

use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::Index;

use super::exec::Session;
use super::*;
use crate::bytecode::tests::seeded;
use crate::coverage::Counter;

const DOCTYPE: &str = r#"<!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd">"#;

/// An id decides its class's name and number of probes, so that any two can be merged.
fn executions() -> impl Strategy<Value = Execution> {
    let session = any::<(i64, i64, String)>();
    let classes = btree_map(0..12_u64, vec(any::<Index>(), 1..20), 0..6);
    (vec(session, 0..3), classes).prop_map(|(sessions, classes)| {
        let class = |(id, set): (u64, Vec<Index>)| {
            let count = 1 + id.pow(4) as usize * 2;
            let set = set.iter().map(|it| it.index(count) as u32);
            (
                id << 56,
                ClassData::new(format!("a/É😀{id}"), count as u32, set),
            )
        };
        let session = |(start, dump, id)| Session { start, dump, id };
        Execution {
            sessions: sessions.into_iter().map(session).collect(),
            classes: classes.into_iter().map(class).collect(),
        }
    })
}

fn report(class: &str, missed: u32, covered: u32, groups: usize) -> String {
    let (open, close) = ("<group name='g'>".repeat(groups), "</group>".repeat(groups));
    format!(
        r#"{DOCTYPE}
        <report name="r">{open}<package name="a"><class name="{}">
        <method name="&lt;init&gt;" desc="()V" line="3">
        <counter type="BRANCH" missed="{missed}" covered="{covered}"/></method></class>
        <sourcefile name="A.java"><line nr="3" mi="{missed}" ci="{covered}"/></sourcefile>
        </package>{close}</report>"#,
        quick_xml::escape::escape(class)
    )
}

fn spoil(mut bytes: Vec<u8>, changes: Vec<(Index, u8)>) -> Vec<u8> {
    for (at, value) in changes {
        *at.get_mut(&mut bytes) = value;
    }
    bytes
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn files_in_a_row_read_as_their_merge(a in executions(), b in executions()) {
        let joined = Execution::read(&[a.to_bytes(), b.to_bytes()].concat()).unwrap();
        prop_assert_eq!(Execution::read(&a.to_bytes()).unwrap(), a.clone());
        prop_assert_eq!(&joined.sessions, &[&a.sessions[..], &b.sessions].concat());
        for (id, class) in &joined.classes {
            let byte = |of: &Execution, at| of.classes.get(id).map_or(0, |it| it.bits[at]);
            let bits = (0..class.bits.len()).map(|at| byte(&a, at) | byte(&b, at));
            prop_assert!(bits.eq(class.bits.iter().copied()));
        }
    }

    #[test]
    fn a_cut_file_is_refused_unless_the_cut_is_between_blocks(a in executions(), cut: Index) {
        let bytes = a.to_bytes();
        let bytes = &bytes[..1 + cut.index(bytes.len() - 1)];
        match Execution::read(bytes) {
            Ok(start) => prop_assert_eq!(start.to_bytes(), bytes),
            Err(flaw) => prop_assert!(flaw.cause.contains("cut off"), "{}", flaw.cause),
        }
    }

    #[test]
    fn what_is_accepted_of_a_damaged_file_can_be_written_and_read_again(
        a in executions(),
        changes in vec(any::<(Index, u8)>(), 1..4),
    ) {
        if let Ok(Data::Exec(read)) = Data::read(&spoil(a.to_bytes(), changes)) {
            let written = read.to_bytes();
            prop_assert_eq!(Execution::read(&written).unwrap().to_bytes(), written);
        }
    }

    #[test]
    fn a_report_reads_the_same_in_any_encoding(
        name in "[a-zé<&\"' ]{1,9}",
        missed in 0..=i32::MAX as u32,
        covered in 0..=i32::MAX as u32,
        groups in 0..=32_usize,
    ) {
        let text = report(&name, missed, covered, groups);
        let read = XmlReport::read(text.as_bytes()).unwrap();
        let (package, counter) = (&read.packages[0], Counter::new(missed, covered));
        let method = &package.classes[&name].methods[&("<init>".into(), "()V".into())];
        prop_assert_eq!((method.first_line, method.counters.branch), (Some(3), counter));
        prop_assert_eq!(package.lines["A.java"][&3].instruction, counter);

        let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let latin = format!("<?xml version='1.0' encoding='ISO-8859-1'?>{text}");
        for bytes in [
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            latin.chars().map(|it| it as u8).collect(),
            marked.into_bytes(),
        ] {
            prop_assert_eq!(&XmlReport::read(&bytes).unwrap(), &read);
        }
    }

    #[test]
    fn a_cut_report_is_refused_and_a_damaged_one_is_at_most_one_package(
        cut: Index,
        changes in vec(any::<(Index, u8)>(), 1..4),
    ) {
        let bytes = report("a/A", 1, 2, 1).into_bytes();
        prop_assert!(Data::read(&bytes[..cut.index(bytes.len())]).is_err());
        if let Ok(Data::Xml(read)) = Data::read(&spoil(bytes, changes)) {
            prop_assert!(read.packages.len() <= 1);
        }
    }
}

#[test]
fn java_9s_classes_have_the_ids_of_java_8s() {
    let id = |version| class_id(&[0xca, 0xfe, 0xba, 0xbe, 0, 0, 0, version, 1, 2, 3]);
    assert_eq!(id(53), id(52));
    assert_ne!(id(54), id(52));
}
