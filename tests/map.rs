//! The call graph: its edges, its queries and its formats.

mod archives;
mod blocked;
mod gaps;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Fixture, Library, Run};

impl Fixture {
    /// Runs `map` with these words, none of which has a space.
    fn map(&self, words: &str) -> Run {
        self.run(&Vec::from_iter(
            ["map"].into_iter().chain(words.split_whitespace()),
        ))
    }

    /// The edges of one step from a root, each as its kind and the label of its other end.
    #[track_caller]
    fn steps(&self, root: &str, more: &str) -> BTreeSet<String> {
        let graph = self.map(&format!("--root {root} --depth 1 --format json {more}"));
        let graph = graph.succeeds().json();
        let end = if graph["direction"] == "callers" {
            "from"
        } else {
            "to"
        };
        let edges = graph["edges"].as_array().unwrap().iter();
        let step = |edge: &Value| {
            let label = &node(&graph, "id", &edge[end])["label"];
            format!(
                "{} {}",
                edge["kind"].as_str().unwrap(),
                label.as_str().unwrap()
            )
        };
        edges.map(step).collect()
    }

    #[track_caller]
    fn assert_steps(&self, root: &str, more: &str, expected: &[&str]) {
        let expected = BTreeSet::from_iter(expected.iter().map(|it| it.to_string()));
        assert_eq!(self.steps(root, more), expected, "{root} {more}");
    }
}

#[track_caller]
fn node<'a>(graph: &'a Value, key: &str, value: &Value) -> &'a Value {
    let mut nodes = graph["nodes"].as_array().unwrap().iter();
    nodes
        .find(|it| it[key] == *value)
        .unwrap_or_else(|| panic!("no {value} in {graph}"))
}

#[test]
fn every_way_to_other_code_is_an_edge_from_the_code_that_causes_it() {
    let project = Fixture::new("ways-to-call", &[]);
    let areas = [
        "dispatch Square.area()",
        "dispatch Round.area()",
        "dispatch Oval.area()",
    ];
    project.assert_steps("Main#dispatches", "", &areas);
    let with_unmade = [&areas[..], &["dispatch Triangle.area()"]].concat();
    project.assert_steps("Main#dispatches", "--analysis cha", &with_unmade);
    for (root, expected) in [
        ("inherits", &["direct Shape.describe()"][..]),
        ("bridges", &["dispatch Names.next()"]),
        (
            "refers",
            &["lambda new Oval()", "lambda Main.refers lambda 1"],
        ),
        ("applies", &["dispatch Main.main lambda 0"]),
        (
            "initialises",
            &[
                "initialiser Late static initialiser",
                "initialiser Early static initialiser",
            ],
        ),
        (
            "sorts",
            &[
                "direct new ByLength()",
                "callback ByLength.compare(String, String)",
            ],
        ),
        (
            "serialises",
            &[
                "direct new Ticket()",
                "callback Ticket.writeObject(ObjectOutputStream)",
            ],
        ),
        (
            "reflects",
            &[
                "reflection new Plugin()",
                "reflection Plugin.start(Square)",
                "direct new Square()",
            ],
        ),
        ("looksUp", &["reflection Plugin.version()"]),
        (
            "loadsServices",
            &[
                "reflection new Codec$Plain()",
                "dispatch Codec$Plain.encode()",
            ],
        ),
        ("hides", &["direct Base.local()"]),
        ("orphans", &["fallback NeverMade.go()"]),
    ] {
        project.assert_steps(&format!("Main#{root}"), "", expected);
    }

    assert!(
        project
            .steps("Receipt#issue", "")
            .contains("callback new Receipt()")
    );

    project.assert_steps(
        "Tide$Table#read",
        "",
        &["initialiser Tide static initialiser"],
    );

    // JaCoCo says what really runs.
    let agent = project.coverage("run --origin main -- java -cp out/main calls.Main");
    agent.succeeds();
    let whole = project.map("--format json").succeeds().json();
    let from_main = project
        .map("--root Main#main --depth all --json")
        .succeeds()
        .json();
    let ids = |graph: &Value, is_wanted: fn(&Value) -> bool| {
        let nodes = graph["nodes"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| is_wanted(it));
        BTreeSet::from_iter(nodes.map(|it| it["label"].as_str().unwrap().to_owned()))
    };
    let ran = ids(&whole, |it| {
        it["coverage"]["counters"]["method"]["covered"] == 1
    });
    assert!(
        ran.len() > 35 && ran.is_subset(&ids(&from_main, |_| true)),
        "{ran:?}"
    );
    let dead = ids(&whole, |it| {
        it["reachable"] == false && it["complexity"] != 0
    });
    for label in [
        "Triangle.area()",
        "Plugin.stop()",
        "ByLength.unused()",
        "Main.decides(String)",
    ] {
        assert!(dead.contains(label), "{label}");
    }
}

#[test]
fn a_query_has_lines_complexity_two_directions_two_levels_and_three_formats() {
    let project = Fixture::new("ways-to-call", &[]);
    let graph = project
        .map("--root calls.Main#main --depth 1 --json")
        .succeeds()
        .json();
    let decides = node(&graph, "label", &json!("Main.decides(int, boolean)"));
    assert_eq!(
        (&decides["id"], &decides["complexity"]),
        (&json!("calls.Main#decides(IZ)I"), &json!(5))
    );
    let mut edges = graph["edges"].as_array().unwrap().iter();
    assert_eq!(
        edges.find(|it| it["to"] == decides["id"]).unwrap()["lines"],
        json!([28])
    );
    assert_eq!(
        node(&graph, "label", &json!("Main.dispatches(Shape)"))["more"],
        3
    );

    let callers = [
        "direct Oval.area()",
        "dispatch Main.dispatches(Shape)",
        "dispatch Shape.describe()",
        "dispatch Main.refers lambda 1",
    ];
    project.assert_steps("Round#area", "--direction callers", &callers);
    project.assert_steps("Circle#area", "--direction callers", &callers);
    // An abstract method stands for its bodies.
    assert!(
        project
            .steps("Source#next", "--direction callers")
            .contains("dispatch Main.bridges(Source)")
    );
    for root in ["Main#decides(String)", "Main.decides(java.lang.String)"] {
        project.assert_steps(root, "--direction callers", &[]);
    }
    project.assert_steps(
        "Main#decides(IZ)I",
        "--direction callers",
        &["direct Main.main(String[])"],
    );

    let classes = project
        .map("--root Round --level class --depth 1 --json")
        .succeeds()
        .json();
    let edges = classes["edges"].as_array().unwrap().iter();
    let edges = BTreeSet::from_iter(
        edges.map(|it| format!("{} {} {}", it["from"], it["kind"], it["to"]).replace(['"'], "")),
    );
    let expected = [
        "calls.Circle extends calls.Round",
        "calls.Oval extends calls.Round",
        "calls.Round implements calls.Shape",
    ];
    assert_eq!(edges, BTreeSet::from(expected.map(String::from)));
    assert_eq!(node(&classes, "label", &json!("Oval"))["complexity"], 2);

    (project.map("--root Main#inherits").succeeds())
        .prints("Main.inherits(Shape)  complexity 1\n  Shape.describe()  line 37, complexity 1\n    Oval.area()  dispatch, line 12");
    (project.map("--root Main#bridges --format dot").succeeds()).prints(
        r#""calls.Main#bridges(Lcalls/Source;)Ljava/lang/Object;" -> "calls.Names#next()Ljava/lang/String;" [label=dispatch"#,
    );
    let cut = project
        .map("--root Main#main --limit 4 --json")
        .succeeds()
        .says("limit of 4 nodes");
    assert_eq!(cut.json()["nodes"].as_array().unwrap().len(), 4);
    project
        .map("--root Mian#main")
        .exits(2)
        .says("nearest names are: Main");
    project.map("--root Main#sort").exits(2).says("Main#sorts");
    project
        .map("--root Main#decides(long)")
        .exits(2)
        .says("Main.decides(String)");
    project.map("--origin unit").exits(2).says("unit");
}

#[test]
fn beans_entry_points_repositories_and_events_are_modelled_with_or_without_spring_at_hand() {
    let project = Fixture::new("beans", &[Library::SpringBoot]);
    for has_libraries in [true, false] {
        if !has_libraries {
            project.write("caseharden.toml", "classes = 'out/main'");
        }
        let bound = [
            "binding new Form()",
            "binding Form.setContact(Contact)",
            "binding new Contact()",
            "binding Contact.getName()",
        ];
        project.assert_steps(
            "TicketController#open",
            "",
            &[&bound[..], &["dispatch StoredTickets.open()"]].concat(),
        );
        let opening = [
            "direct TicketRepository.save()",
            "direct new Opened()",
            "event Mail.onOpened(Opened)",
            "event Mail.onAnything()",
        ];
        project.assert_steps("StoredTickets#open", "", &opening);
        let start_up = project.steps("Desk#main", "");
        assert!(
            start_up.contains("bean Desk.clock()") && start_up.contains("bean new StoredTickets()")
        );

        let whole = project.map("--format json").succeeds().json();
        let of = |label: &str| node(&whole, "label", &json!(label));
        let request = json!({"kind": "request", "detail": "POST /tickets/{queue}"});
        assert_eq!(of("TicketController.open(List)")["entry"], request);
        assert_eq!(of("Mail.flush()")["entry"]["kind"], "scheduled");
        assert_eq!(of("StoredTickets.warmUp()")["entry"]["kind"], "lifecycle");
        assert_eq!(of("TicketRepository.save()")["supplied"], true);
        assert_eq!(of("FakeTickets.open()")["reachable"], false);
    }
}
