//! The map of a Spring Boot application, from its project and from its jar.

use std::collections::BTreeSet;
use std::fs;

use serde_json::Value;

use crate::support::{Fixture, caseharden, run};

fn texts<'a>(graph: &'a Value, key: &'a str) -> impl Iterator<Item = &'a str> {
    graph["nodes"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(move |it| it[key].as_str())
}

#[test]
fn what_the_tests_run_is_reachable_and_every_controller_reaches_its_services() {
    let project = Fixture::uncompiled("shop", &[]);
    fs::remove_file(project.path("caseharden.toml")).unwrap();
    project
        .coverage("run --origin all -- mvn -B -q package")
        .succeeds();
    project.coverage("export --exec all.exec").succeeds();
    let bare = project.root().with_file_name("bare");
    fs::create_dir(&bare).unwrap();
    let in_bare = |words: &[&str]| run(caseharden(&bare).args(words)).succeeds();
    in_bare(&["map", "../shop/target/shop-1.0.0.jar"]);
    in_bare(&["coverage", "add", "../shop/all.exec", "--origin=all"]);

    for map in [
        project.run(&["map", "--json"]).succeeds().json(),
        in_bare(&["map", "--json"]).json(),
    ] {
        let unreachable = map["run_but_unreachable"].as_array().unwrap().len() as u64;
        let ran = map["methods_run"].as_u64().unwrap();
        assert!(
            ran > 200 && unreachable * 100 <= ran && map["is_library"] == false,
            "{map}"
        );
        assert_eq!(
            map["gaps"][0]["node"]["label"],
            "OrderServiceImpl.cancel(String, long)"
        );
    }

    // The sources say which services a controller has.
    let mut checked = 0;
    for file in fs::read_dir(project.path("src/main/java/shop/web")).unwrap() {
        let path = file.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        if !name.ends_with("Controller") {
            continue;
        }
        let graph = in_bare(&["map", "--root", name, "--depth=1", "--json"]).json();
        let reached = BTreeSet::from_iter(texts(&graph, "class"));
        for line in fs::read_to_string(&path).unwrap().lines() {
            if let Some(service) = line
                .strip_prefix("import shop.service.")
                .and_then(|it| it.strip_suffix("Service;"))
            {
                assert!(
                    reached.contains(&*format!("shop.service.impl.{service}ServiceImpl")),
                    "{name}: {service}"
                );
                checked += 1;
            }
        }
    }
    assert_eq!(checked, 13);

    let checkout = in_bare(&[
        "map",
        "--root=OrderController#checkout",
        "--depth=all",
        "--json",
    ])
    .json();
    let labels = Vec::from_iter(texts(&checkout, "label"));
    for part in [
        "OrderRepository.save(",
        "OrderMapperImpl.",
        "AddressMapperImpl.",
        "Listener.",
        "LoyaltyDiscount.",
    ] {
        assert!(labels.iter().any(|it| it.contains(part)), "{part}");
    }
}

#[test]
fn system_and_unit_tests_from_nothing_cover_more_together() {
    let project = Fixture::uncompiled("shop", &[]);
    fs::remove_file(project.path("caseharden.toml")).unwrap();
    fs::remove_dir_all(project.path("src/test")).unwrap();
    let scope = [
        "--endpoint=/api/cart*",
        "--endpoint=/api/orders",
        "--class=Cart*",
        "--class=Money",
    ];
    let flags = [
        "improve",
        "--api",
        "--user=customer:customer-password",
        "--effort=20",
        "--max-proposals=all",
    ];
    project
        .run(&[&flags[..], &scope].concat())
        .succeeds()
        .prints("Branches");

    let report = project.report();
    let rows = report["api"]["contributions"].as_array().unwrap();
    let lines = Vec::from_iter(
        rows.iter()
            .map(|it| it["lines"]["covered"].as_u64().unwrap()),
    );
    assert_eq!(
        Vec::from_iter(rows.iter().map(|it| &it["origin"])),
        ["system", "unit", "combined"]
    );
    assert!(lines[2] > lines[0].max(lines[1]), "{rows:?}");
    assert_eq!(
        project.coverage_table("combined")["total"]["counters"]["line"]["covered"],
        lines[2]
    );
    assert!(
        report["proposals"]
            .as_array()
            .unwrap()
            .iter()
            .all(|it| it["passed_project_build"] == true)
    );
    assert!(project.patch().contains("checkoutOrderReportsCartIsEmpty"));
}
