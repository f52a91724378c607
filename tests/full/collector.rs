//! `dspot` with a real MongoDB server and a real mail server, both on loopback.

use std::net::TcpListener;
use std::process::Command;

use mongodb::bson::{Document, doc};
use mongodb::sync::Client;

use crate::support::{
    Fixture, Library, Running, caseharden, dspot_options, neighbour, repository, run,
};

const ON_DISK: &str = "The results are on disk, in target/dspot/output";

#[test]
fn figures_go_to_mongodb_and_tests_by_mail_and_neither_can_lose_them() {
    let project = Fixture::new("dspot-options", &[Library::Junit4]);
    let folder = tempfile::tempdir().unwrap();
    let port = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap()
        .port();
    let mut mongod = neighbour("bin/mongod");
    mongod
        .args([
            "--bind_ip=127.0.0.1",
            "--nounixsocket",
            &format!("--port={port}"),
            "--dbpath",
        ])
        .arg(folder.path());
    let mongod = Running::start(&mut mongod)
        .until(|it| it.so_far().stdout.contains("Waiting for connections"));
    let url = format!("mongodb://127.0.0.1:{port}/?serverSelectionTimeoutMS=2000");
    let records = Client::with_uri_str(&url)
        .unwrap()
        .database("shop")
        .collection::<Document>("runs");

    let request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=test -keyout key.pem -out certificate.pem \
                   -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE";
    run(Command::new("openssl")
        .args(request.split_whitespace())
        .current_dir(folder.path()))
    .succeeds();
    let mut smtp = neighbour("python/bin/python");
    smtp.arg(repository().join("tests/full/mail_server.py"))
        .args(["certificate.pem", "key.pem"]);
    let smtp = Running::start(smtp.current_dir(folder.path()))
        .until(|it| it.so_far().stdout.contains('\n'));
    let smtp_port = format!("--smtp-port={}", smtp.so_far().stdout.trim());

    let dspot = |flags: &[&str], is_trusted: bool| {
        let mut command = caseharden(project.root());
        command.args(dspot_options()).args([
            "--clean",
            "-t=post.StampTest",
            "-c=cancels",
            "--collector=MongodbCollector",
        ]);
        command.args([
            "--mongo-url",
            &url,
            "--mongo-dbname=shop",
            "--mongo-colname=runs",
            "--repo-slug=a/b",
            "--repo-branch=trunk",
        ]);
        command.args([
            "--smtp-host=127.0.0.1",
            &smtp_port,
            "--smtp-username=ci@example.invalid",
            "--smtp-password",
            "-letmein",
        ]);
        command.envs(is_trusted.then(|| ("SSL_CERT_FILE", folder.path().join("certificate.pem"))));
        let printed = run(command.args(flags)).succeeds();
        assert!(
            project
                .path("target/dspot/output/post/StampTest.java")
                .is_file()
        );
        printed
    };
    dspot(&[], true);
    let document = records
        .find_one(doc! { "RepoSlug": "a/b", "RepoBranch": "trunk" })
        .run()
        .unwrap()
        .unwrap();
    let results = doc! {
        "post/D/StampTest": { "originalKilledMutants": 1, "NewMutantKilled": 1 },
        "TotalResult": { "totalOriginalKilledMutants": 1, "totalNewMutantKilled": 1 },
    };
    assert_eq!(document.get_document("AmpResult").unwrap(), &results);
    assert_eq!(
        document
            .get_document("AmpOptions")
            .unwrap()
            .get_str("amplifiers")
            .unwrap(),
        "[None]"
    );
    assert_eq!(
        document.get_str("Date").unwrap().len(),
        "2020-01-15T10:30:00Z".len()
    );

    dspot(&["--restful"], true)
        .says("no pending document for a/b on trunk")
        .says(ON_DISK);
    let when_pending = |flags: &[&str], is_trusted: bool| {
        let pending = doc! { "RepoSlug": "a/b", "RepoBranch": "trunk", "State": "pending", "Email": "team@example.invalid" };
        records.insert_one(pending).run().unwrap();
        dspot(&[&["--restful"], flags].concat(), is_trusted)
    };
    when_pending(&["--smtp-auth"], true)
        .says("no mail was sent")
        .says(ON_DISK);
    when_pending(&["--smtp-tls", "true"], true).says("no mail was sent");
    when_pending(&["--smtp-tls=true", "--smtp-auth"], false).says("certificate");
    assert!(!smtp.so_far().stdout.contains("succeeded"));
    let sent = when_pending(&["--smtp-tls=true", "--smtp-auth"], true);
    assert!(!sent.stderr.contains("warning"), "{sent}");
    smtp.so_far()
        .prints(
            "ci@example.invalid to team@example.invalid\nAmplification succeeded\nStampTest.java:",
        )
        .prints("getUses()")
        .prints("--CONTENT--END--");
    let in_state = |state| {
        records
            .count_documents(doc! { "State": state, "AmpResult": &results })
            .run()
            .unwrap()
    };
    assert_eq!(["recent", "old"].map(in_state), [1, 3]);
    assert_eq!(records.count_documents(doc! {}).run().unwrap(), 5);

    drop(smtp);
    when_pending(&["--smtp-tls=true"], true)
        .says("no mail was sent through 127.0.0.1")
        .says(ON_DISK);
    drop(mongod);
    dspot(&[], true)
        .says("MongoDB did not get the figures")
        .says(ON_DISK);
}
