//! `stats`: the sums over a real run, and over copies of it that are made to tell of models.

use serde_json::{Value, json};

use crate::support::{Fixture, Library};

fn attempt(role: &str, model: &str, file: &str, counts: [u32; 4], cost: Option<f64>) -> Value {
    let [tests, built, passed, kept] = counts;
    json!({
        "role": role, "model": model, "prompt": "corner-cases", "class": "bank.Account",
        "file": file, "flaw": (tests == 0).then_some("it holds no test"),
        "tests": tests, "built": built, "passed": passed, "kept": kept, "calls": 1,
        "input_tokens": 900, "output_tokens": 100, "tokens_estimated": false,
        "cost": cost, "seconds": 2.0,
    })
}

/// As if `concern` had found the `caught` proposal on another machine.
fn with_models(mut report: Value, caught: &Value) -> Value {
    report["run"]["command"] = json!("concern");
    report["timings"]["total_seconds"] = json!(30.0);
    report["proposals"] = json!([caught]);
    report["proposals"][0]["attempt"] = json!(1);
    report["proposals"][0]["adds_coverage"] = json!(false);
    let opinion = json!({"equivalent": false, "relevant": true});
    report["model_use"] = json!({
        "attempts": [
            attempt("fault", "large", "", [0; 4], Some(0.25)),
            attempt("test", "large", "A.java", [4, 3, 2, 1], Some(0.5)),
            attempt("test", "large", "A.java", [0; 4], Some(0.5)),
            attempt("test", "small", "A.java", [2, 1, 0, 0], None),
            attempt("test", "small", "B.java", [3, 2, 0, 0], None),
        ],
        "fault_funnel": [{"stage": "builds", "entered": 5, "passed": 2}],
        "faults": [
            {"mutant": caught["kills"][0], "attempt": 0, "opinion": opinion},
            {"mutant": "other", "attempt": 0, "opinion": {}},
        ],
    });
    report
}

#[test]
fn runs_are_summed_up_by_model_and_by_team() {
    let project = Fixture::new("ledger", &[Library::Junit4]);
    project.run(&["stats"]).exits(2).says("there is no run");
    let amplify = ["amplify", "--json", "--jobs=1", "--out=jobs/one"];
    let report = project.run(&amplify).succeeds().json();
    let proposals = report["proposals"].as_array().unwrap();
    let in_file = |name| Vec::from_iter(proposals.iter().filter(|it| it["file"] == name));
    let account = in_file("test/bank/AccountTest.java");
    let fees = in_file("test/bank/FeesTest.java");
    let id = |proposal: &Value| proposal["id"].as_str().unwrap().to_owned();
    project.run(&["apply", &id(account[0])]).succeeds();
    let reject = ["reject", &id(fees[0]), "--reason", "Fees change weekly"];
    project.run(&reject).succeeds();

    let plain = project.run(&["stats"]).succeeds().prints("(unowned)");
    assert!(!plain.stdout.contains("tokens") && !plain.stdout.contains("opinion"));
    let owners = "\u{feff}# Owners\r\nAccount* @bank/core @Ann\r\nFees* nobody\r\n";
    project.write(".github/CODEOWNERS", owners);
    let own = project.run(&["stats", "--json"]).succeeds();
    let own = own.says("CODEOWNERS:3 is ignored").json();
    assert_eq!(
        (&own["schema_version"], &own["attempts"]),
        (&json!(1), &json!(null))
    );
    assert_eq!(
        own["commands"][0]["funnel"][1]["passed"],
        report["funnel"][1]["passed"]
    );
    let row = |stats: &Value, at: usize| {
        let fields = ["team", "kept", "applied", "rejected", "acceptance"];
        json!(fields.map(|it| &stats["teams"][at][it]))
    };
    assert_eq!(row(&own, 0), json!(["@ann", account.len(), 1, 0, 100.0]));
    assert_eq!(
        row(&own, 1),
        json!(["@bank/core", account.len(), 1, 0, 100.0])
    );
    assert_eq!(row(&own, 2), json!([null, fees.len(), 0, 1, 0.0]));
    assert_eq!(
        own["teams"][2]["reasons"][0]["reason"],
        "Fees change weekly"
    );

    let other = with_models(report.clone(), account[0]).to_string();
    project.write("jobs/café two/out/report.json", other);
    project.write("jobs/three/report.json", "{");
    project.configure("team = ['fees=FeesTest.java', 'core=Account*']");
    let all = project
        .run(&["stats", "jobs", "--run=1", "--json"])
        .succeeds();
    let all = all.says("a run is left out").json();
    let runs = ["counted", "duplicates", "unreadable"].map(|it| &all["runs"][it]);
    assert_eq!(
        (json!(runs), &all["kept"]),
        (json!([2, 1, 1]), &json!(proposals.len()))
    );
    assert_eq!(row(&all, 1), json!(["fees", fees.len(), 0, 1, 0.0]));
    assert_eq!(
        all["teams"][0]["opinion"]["relevant_among_applied"]["yes"],
        1
    );
    assert_eq!(all["teams"][1]["opinion"]["relevant"]["yes"], 0);

    let passage = |it: &Value| json!(["total", "built", "passed", "kept"].map(|stage| &it[stage]));
    let attempts = &all["attempts"];
    assert_eq!(passage(&attempts["all"]["tests"]), json!([9, 6, 2, 1]));
    assert_eq!(passage(&attempts["all"]["attempts"]), json!([4, 3, 1, 1]));
    assert_eq!(passage(&attempts["all"]["classes"]), json!([2, 2, 1, 1]));
    assert_eq!(
        passage(&attempts["by_model"]["large"]["classes"]),
        json!([1, 1, 1, 1])
    );
    assert_eq!(
        attempts["by_model"]["large"]["spending"]["money_per_kept"],
        1.0
    );
    assert_eq!(
        attempts["by_model"]["small"]["spending"]["tokens_per_kept"],
        json!(null)
    );
    assert_eq!(
        attempts["by_prompt"]["corner-cases"]["flaws"]["it holds no test"],
        1
    );
    let concern = &all["commands"][1];
    assert_eq!(concern["spending"]["tokens_per_kept"], 5000.0);
    assert_eq!(concern["seconds_per_kept"], 30.0);
    assert_eq!(
        concern["coverage"],
        json!({"adds": 0, "adds_none": 1, "not_measured": 0})
    );
    assert_eq!(all["faults"]["funnel"][0]["passed"], 2);
    assert_eq!(all["faults"]["opinion"]["relevant"]["no_judgement"], 1);

    let shown = project
        .run(&["stats", "jobs"])
        .succeeds()
        .prints(">=1.2500");
    shown
        .prints("Why fees rejected")
        .prints("A model's opinion, not proven");
    project
        .run(&["stats", "jobs/three"])
        .exits(2)
        .says("cannot read");
    project
        .run(&["stats", "main"])
        .exits(2)
        .says("there is no run in main");
    project
        .run(&["stats", "--team=fees"])
        .exits(2)
        .says("NAME=GLOB");
}
