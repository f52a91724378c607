//! `lsp` under Neovim.

use crate::support::{Fixture, Library, neighbour, repository, run};

#[test]
fn an_editor_amplifies_a_test_adds_a_proposal_and_generates_more() {
    let project = Fixture::new("ledger", &[Library::Junit4]);
    let saved = project.read("test/bank/AccountTest.java");
    let mut editor = neighbour("bin/nvim");
    for variable in ["XDG_CONFIG_HOME", "XDG_STATE_HOME"] {
        editor.env(variable, project.path("user"));
    }
    editor
        .current_dir(project.root())
        .args(["--clean", "-n", "-l"])
        .arg(repository().join("tests/full/editor.lua"));
    let seen = run(editor.arg(env!("CARGO_BIN_EXE_caseharden")))
        .succeeds()
        .json();

    assert_eq!(seen["gaps"][0]["line"], 11);
    assert!(
        seen["gaps"][0]["message"]
            .as_str()
            .unwrap()
            .contains("+ if (amount >= balance) {"),
        "{seen}"
    );
    assert_eq!(
        (&seen["proposals"][0]["line"], &seen["progress"][0]),
        (&10.into(), &"begin".into())
    );
    assert!(
        seen["generated"]
            .to_string()
            .contains("FeesTest.forOverdraft"),
        "{seen}"
    );
    let buffer = seen["buffer"].as_str().unwrap();
    assert!(
        buffer.starts_with("// Not saved yet") && buffer.matches("@Test").count() == 3,
        "{buffer}"
    );
    assert_eq!(project.read("test/bank/AccountTest.java"), saved);
    project.write("test/bank/AccountTest.java", buffer);
    project.compile().succeeds();
}
