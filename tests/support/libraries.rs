//! The jars that fixtures compile against. Maven resolves each set once, and `target/` keeps it.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

#[derive(Clone, Copy, Debug)]
pub enum Library {
    Junit3,
    Junit4,
    /// The last without `assertThrows`.
    OldJunit4,
    Junit5,
    Junit6,
    Testng6,
    Testng7,
    AssertJ,
    Truth,
    Hamcrest,
    Mockito,
    MockitoExtension,
    Validator,
    Lombok,
    Kotlin,
    KotlinCompiler,
    EclipseCompiler,
    AutoValue,
    SpringBoot,
    SpringBootLoader,
    RestAssured,
    /// Its command line and its agent.
    Jacoco,
    /// With MockK, and JUnit 5 at the version that all its engines then share.
    KotestAndSpock,
}

impl Library {
    fn coordinates(self) -> &'static [&'static str] {
        match self {
            Self::Junit3 => &["junit:junit:3.8.2"],
            Self::Junit4 => &["junit:junit:4.13.2"],
            Self::Junit5 => &[
                "org.junit.jupiter:junit-jupiter:5.14.5",
                "org.junit.platform:junit-platform-launcher:1.14.5",
            ],
            Self::Junit6 => &[
                "org.junit.jupiter:junit-jupiter:6.1.3",
                "org.junit.platform:junit-platform-launcher:6.1.3",
            ],
            Self::OldJunit4 => &["junit:junit:4.12"],
            Self::Testng6 => &["org.testng:testng:6.14.3"],
            Self::Testng7 => &["org.testng:testng:7.12.0"],
            Self::Truth => &["com.google.truth:truth:1.4.5"],
            Self::MockitoExtension => &["org.mockito:mockito-junit-jupiter:5.24.0"],
            Self::AssertJ => &["org.assertj:assertj-core:3.27.7"],
            Self::Hamcrest => &["org.hamcrest:hamcrest:3.0"],
            Self::Mockito => &["org.mockito:mockito-core:5.24.0"],
            Self::Validator => &[
                "org.hibernate.validator:hibernate-validator:9.2.0.Final",
                "jakarta.annotation:jakarta.annotation-api:3.0.0",
                "jakarta.transaction:jakarta.transaction-api:2.0.1",
            ],
            Self::Kotlin => &["org.jetbrains.kotlin:kotlin-stdlib:2.4.21"],
            Self::KotlinCompiler => &["org.jetbrains.kotlin:kotlin-compiler-embeddable:2.4.21"],
            Self::EclipseCompiler => &["org.eclipse.jdt:ecj:3.36.0"],
            Self::AutoValue => &[
                "com.google.auto.value:auto-value:1.11.1",
                "com.google.auto.value:auto-value-annotations:1.11.1",
            ],
            Self::SpringBoot => &[
                "org.springframework.boot:spring-boot-starter-web:3.5.16",
                "org.springframework.boot:spring-boot-starter-jdbc:3.5.16",
                "org.springframework.boot:spring-boot-starter-test:3.5.16",
                "org.junit.platform:junit-platform-launcher:1.12.2",
                "com.h2database:h2:2.3.232",
            ],
            Self::RestAssured => &["io.rest-assured:rest-assured:5.5.7"],
            Self::SpringBootLoader => &["org.springframework.boot:spring-boot-loader:3.5.16"],
            Self::Jacoco => &[
                "org.jacoco:org.jacoco.cli:0.8.16:nodeps",
                "org.jacoco:org.jacoco.agent:0.8.16:runtime",
            ],
            Self::KotestAndSpock => &[
                "org.junit.jupiter:junit-jupiter:5.14.5",
                "org.junit.platform:junit-platform-launcher:1.14.5",
                "org.junit.platform:junit-platform-engine:1.14.5",
                "org.jetbrains.kotlin:kotlin-stdlib:2.4.21",
                "io.kotest:kotest-runner-junit5-jvm:6.2.4",
                "io.mockk:mockk-jvm:1.14.12",
                "org.spockframework:spock-core:2.4-groovy-4.0",
            ],
            Self::Lombok => &["org.projectlombok:lombok:1.18.48"],
        }
    }

    /// The library's jars and those that it depends on.
    pub fn jars(self) -> Vec<PathBuf> {
        static RESOLVING: Mutex<()> = Mutex::new(());
        let _turn = RESOLVING.lock().unwrap_or_else(PoisonError::into_inner);

        let mut coordinates = DefaultHasher::new();
        self.coordinates().hash(&mut coordinates);
        let name = format!("{self:?}-{:016x}", coordinates.finish());
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR"))
            .join("libraries")
            .join(name);
        let listed = || {
            let classpath = fs::read_to_string(folder.join("classpath.txt")).ok()?;
            let jars: Vec<PathBuf> = std::env::split_paths(classpath.trim()).collect();
            jars.iter().all(|jar| jar.is_file()).then_some(jars)
        };
        listed().unwrap_or_else(|| {
            self.resolve(&folder);
            listed().expect("Maven listed jars that do not exist")
        })
    }

    fn resolve(self, folder: &Path) {
        let dependencies: String = self
            .coordinates()
            .iter()
            .map(|coordinates| {
                let parts: Vec<&str> = coordinates.split(':').collect();
                format!(
                    "<dependency><groupId>{}</groupId><artifactId>{}</artifactId>\
                     <version>{}</version><classifier>{}</classifier></dependency>",
                    parts[0],
                    parts[1],
                    parts[2],
                    parts.get(3).unwrap_or(&"")
                )
            })
            .collect();
        let pom = format!(
            "<project><modelVersion>4.0.0</modelVersion><groupId>fixtures</groupId>\
             <artifactId>libraries</artifactId><version>1</version>\
             <dependencies>{dependencies}</dependencies></project>"
        );
        fs::create_dir_all(folder).unwrap();
        fs::write(folder.join("pom.xml"), pom).unwrap();
        let output = Command::new(if cfg!(windows) { "mvn.cmd" } else { "mvn" })
            .args(["-B", "-q", "-Dmdep.outputFile=classpath.txt"])
            .arg("org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath")
            .current_dir(folder)
            .output()
            .expect("the tests need Maven on the PATH; scripts/setup installs it");
        assert!(
            output.status.success(),
            "Maven could not resolve {self:?}:\n{}",
            String::from_utf8_lossy(&output.stdout)
        );
    }
}
