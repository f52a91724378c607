//! Methods at the limits of the class file format.

use super::Compiled;
use crate::bytecode::ClassFile;
use crate::mutants::Catalog;

/// Statements without mutants that fill this many bytes of code.
fn filler(bytes: usize) -> String {
    let (long, short) = (bytes % 2, (bytes - 3 * (bytes % 2)) / 2);
    "n = 9;".repeat(long) + &"n = 1;".repeat(short)
}

fn code_length(bytes: &[u8]) -> usize {
    let class = ClassFile::parse(bytes).unwrap();
    let codes = class
        .methods
        .iter()
        .filter_map(|method| method.code.as_ref());
    codes.map(|code| code.length()).max().unwrap()
}

/// The operators of the mutants, each of which has been written alone in both ways.
fn written_alone(catalog: &Catalog) -> Vec<&str> {
    for mutant in catalog.mutants() {
        assert!(catalog.needs_own_class(mutant.no));
        ClassFile::parse(&catalog.alone(mutant.no).unwrap().bytes).unwrap();
        ClassFile::parse(&catalog.alone_with_fuel(mutant.no).unwrap().bytes).unwrap();
    }
    catalog
        .mutants()
        .iter()
        .map(|it| it.operator.name())
        .collect()
}

#[test]
fn a_full_method_keeps_the_mutants_that_need_no_more_room() {
    let source = format!(
        "abstract class Full {{ abstract void take(int a, int b, int c, int d);
         int full(int n) {{ take(n, n, n, n); if (n > 0) n = -n; {} return n; }} }}",
        filler(65_535 - 17)
    );
    let catalog = Compiled::source("Full", &source, &[]).catalog_of("STRONGER,0");
    assert_eq!(code_length(&catalog.schemata()[0].bytes), 65_535);
    assert_eq!(
        written_alone(&catalog),
        [
            "0",
            "VOID_METHOD_CALLS",
            "CONDITIONALS_BOUNDARY",
            "REMOVE_CONDITIONALS_ORDER_IF",
            "INVERT_NEGS",
            "PRIMITIVE_RETURNS"
        ]
    );
}

#[test]
fn a_shorter_fault_does_not_stretch_the_longest_jump_over_a_switch() {
    // Were the call's three bytes to become one, the switch would get two more bytes of padding.
    let source = format!(
        "abstract class Far {{ abstract void tick();
         void far(int n) {{ tick(); n = 1; if (n != 0) {{ switch (n) {{ case 1: n = 2; }} {} }} }} }}",
        filler(32_767 - 23)
    );
    let compiled = Compiled::source("Far", &source, &[]);
    let catalog = compiled.catalog_of("VOID_METHOD_CALLS,EXPERIMENTAL_SWITCH");
    assert_eq!(
        written_alone(&catalog),
        ["VOID_METHOD_CALLS", "EXPERIMENTAL_SWITCH"]
    );
    let skipped = catalog.alone(catalog.mutants()[0].no).unwrap();
    assert_eq!(code_length(&skipped.bytes), 7 + 32_767 + 1);
}
