//! Chooses the test class for each subject: its own if that will do, and else a new one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Result;

use super::subject::Subject;
use crate::baseline::{Test, is_namesake};
use crate::bytecode::{package_of, simple_name};
use crate::hosting::{Conventions, Furniture, Hosts, NewHost, Stock};
use crate::jvm::Compiler;
use crate::project::{
    Module, TestClassFilter, TestLibrary, files_below, has_extension, test_libraries,
};
use crate::sketch::{Framework, Host, Type, decapitalised};
use crate::syntax::{HouseStyle, Source, find_source};
use crate::types::Index;
use crate::values::takes_a_file;

const MATCHERS: &str = "org.mockito.ArgumentMatchers";
/// It came with the release that brought `openMocks`.
const STATIC_MOCKS: &str = "org.mockito.MockedStatic";
const TEMP_DIR: &str = "org.junit.jupiter.api.io.TempDir";
/// Those whose presence decides how a new class is furnished.
pub const LIBRARIES: [&str; 3] = [MATCHERS, STATIC_MOCKS, TEMP_DIR];

/// A unit test has no place in a class that starts an application around each test.
const CONTEXTS: [&str; 8] = [
    "@SpringBootTest",
    "@WebMvcTest",
    "@DataJpaTest",
    "@ContextConfiguration",
    "@SpringJUnitConfig",
    "@WebFluxTest",
    "@QuarkusTest",
    "@MicronautTest",
];
const NAME_HABITS: [(&str, &str); 3] = [("", "Tests"), ("Test", ""), ("", "Test")];

pub struct Homes<'a> {
    module: &'a Module,
    filter: TestClassFilter,
    /// By the subject's name, its host and the one for its tests that need a folder.
    given: BTreeMap<String, [Option<Arc<Host>>; 2]>,
}

/// Why no test class can be made in a module, and the next step.
pub fn obstacle_in(module: &Module) -> Option<(String, &'static str)> {
    let name = &module.name;
    match (java_root(module), framework_of(module)) {
        (None, _) => Some((
            format!("{name} compiles no Java tests, and `generate` writes only Java"),
            "`caseharden extend` has a language model write Kotlin tests.",
        )),
        (_, None) => Some((
            format!("{name} has neither JUnit 4 or later nor TestNG among its test dependencies"),
            "Add one, such as org.junit.jupiter:junit-jupiter.",
        )),
        _ => None,
    }
}

fn java_root(module: &Module) -> Option<&PathBuf> {
    let holds = |root: &Path, ending| files_below(root).any(|it| has_extension(&it, ending));
    let is_for_another = |root: &Path| {
        ["kotlin", "groovy", "scala"]
            .iter()
            .any(|it| root.ends_with(it))
            && !holds(root, "java")
    };
    module
        .test_sources
        .iter()
        .chain(&module.missing_test_sources)
        .find(|it| !is_for_another(it))
}

fn framework_of(module: &Module) -> Option<Framework> {
    test_libraries(&module.libraries)
        .into_iter()
        .find_map(|(library, _)| match library {
            TestLibrary::Jupiter => Some(Framework::Jupiter),
            TestLibrary::Junit4 => Some(Framework::Junit4),
            TestLibrary::Testng => Some(Framework::Testng),
            _ => None,
        })
}

pub fn starts_a_context(hosts: &Hosts, class: &str) -> bool {
    let text = hosts.get(class).map_or("", |(_, file)| file.source.text());
    CONTEXTS.iter().any(|it| text.contains(it))
}

/// What the tests of one subject need of their class.
struct Needs {
    furniture: Furniture,
    /// Only Mockito can fill its fields.
    is_injected: bool,
    uses_mocks: bool,
}

impl<'a> Homes<'a> {
    pub fn new(module: &'a Module, filter: TestClassFilter) -> Self {
        Self {
            module,
            filter,
            given: BTreeMap::new(),
        }
    }

    pub fn house(
        &mut self,
        subjects: &mut [Subject],
        tests: &[&Test],
        stock: &mut Stock,
        compiler: &mut Compiler,
    ) -> Result<()> {
        let homeless = Vec::from_iter(
            subjects
                .iter()
                .filter(|it| !self.given.contains_key(&it.name)),
        );
        let models = Vec::from_iter(homeless.iter().map(|it| model_for(&it.name, tests)));
        stock
            .hosts
            .read(&Vec::from_iter(models.iter().flatten().copied()), compiler)?;
        let (mut plans, mut new) = (Vec::new(), Vec::new());
        let place = java_root(self.module).zip(framework_of(self.module));
        for (subject, model) in homeless.into_iter().zip(models) {
            let (hosts, index) = (&stock.hosts, &stock.supplies.index);
            let mut needs = Needs::of(subject, index);
            let own = own_classes(subject, &needs, tests, hosts, index);
            let has_a_folder = |it: &&Test| {
                hosts
                    .get(&it.class)
                    .is_some_and(|it| it.0.temp_folder.is_some())
            };
            let mut with_folder = own
                .iter()
                .copied()
                .find(has_a_folder)
                .map(|it| it.class.clone());
            let mut home = own.first().map(|it| it.class.clone());
            if let Some(((root, framework), class)) = place.zip(self.free_name(&subject.name)) {
                let conventions = self.conventions(&subject.name, model, framework, hosts)?;
                needs.furniture.has_temp_folder &= match conventions.framework {
                    Framework::Jupiter => index.of_class(TEMP_DIR).is_some(),
                    other => other == Framework::Junit4,
                };
                let lacks_a_folder = needs.furniture.has_temp_folder && with_folder.is_none();
                if home.is_none() || lacks_a_folder {
                    new.push(NewHost::new(&class, root, &conventions, &needs.furniture));
                    with_folder = with_folder.or(lacks_a_folder.then(|| class.clone()));
                    home = home.or(Some(class));
                }
            }
            let one_at_a_time = own.iter().any(|it| it.one_at_a_time);
            plans.push((
                &subject.name,
                [home, with_folder],
                needs.uses_mocks,
                one_at_a_time,
            ));
        }
        stock.hosts.add_new(new, compiler)?;
        for (name, classes, uses_mocks, one_at_a_time) in plans {
            let hosts = classes.map(|class| {
                let host = stock.hosts.host_in(&class?, one_at_a_time)?;
                Some(Arc::new(Host {
                    uses_mocks: uses_mocks || host.uses_mocks,
                    ..host
                }))
            });
            self.given.insert(name.clone(), hosts);
        }
        for subject in subjects {
            [subject.home, subject.home_with_folder] = self.given[&subject.name].clone();
        }
        Ok(())
    }

    /// In the habit of the module's test classes, and such that the build will run it.
    fn free_name(&self, subject: &str) -> Option<String> {
        let (package, simple) = subject.split_at(subject.len() - simple_name(subject).len());
        let mut habits = NAME_HABITS;
        habits.sort_by_key(|(prefix, suffix)| {
            let classes = self.module.tests.classes.iter().map(|it| simple_name(it));
            classes
                .filter(|it| it.starts_with(prefix) && it.ends_with(suffix))
                .count()
        });
        let usual = habits
            .iter()
            .rev()
            .map(|(prefix, suffix)| format!("{package}{prefix}{simple}{suffix}"));
        let usual = usual.filter(|it| self.filter.accepts(it)).take(1);
        let module = self.module;
        usual
            .chain([format!("{subject}GeneratedTest")])
            .find(|class| {
                let folders = [&module.test_sources, &module.sources];
                self.filter.accepts(class)
                    && folders
                        .iter()
                        .all(|it| find_source(it, class, &module.encoding).is_none())
            })
    }

    /// Those of the `model`'s class, or else of the subject's own source.
    fn conventions(
        &self,
        subject: &str,
        model: Option<&Test>,
        framework: Framework,
        hosts: &Hosts,
    ) -> Result<Conventions> {
        let model = model.and_then(|it| hosts.get(&it.class));
        if let Some((class, file)) = model.filter(|(it, _)| it.framework != Framework::Junit3) {
            let mut habits = class.habits.clone();
            // A new class implements no interface.
            habits.retain(|habit, _| !habit.contains("WithAssertions"));
            return Ok(Conventions {
                framework: class.framework,
                style: HouseStyle {
                    test_names: Vec::new(),
                    ..file.source.style(&class.class)
                },
                habits,
                import_groups: file.source.import_groups(),
                header: file.source.header(),
                line_end: file.source.line_end(),
            });
        }
        let (encoding, empty) = (&self.module.encoding, Source::parse(Vec::new(), "UTF-8")?);
        let main = find_source(&self.module.sources, subject, encoding);
        let main = main.and_then(|it| Source::read(&it, encoding).ok());
        let (main, usual) = (main.as_ref().unwrap_or(&empty), empty.style(subject));
        let indent = main.indent().unwrap_or(&usual.indent).to_owned();
        Ok(Conventions {
            framework,
            style: HouseStyle {
                continuation: indent.repeat(2),
                indent,
                blank_lines: true,
                line_width: main.style(subject).line_width,
                ..usual
            },
            habits: BTreeMap::new(),
            import_groups: Vec::new(),
            // A generator's header says that the file is not to be edited.
            header: match self.module.generates(subject) {
                true => String::new(),
                false => main.header(),
            },
            line_end: main.line_end(),
        })
    }
}

/// A test of the class that is likeliest to show how the team would write one for the subject.
fn model_for<'t>(subject: &str, tests: &[&'t Test]) -> Option<&'t Test> {
    let mut sizes = BTreeMap::<&str, usize>::new();
    tests
        .iter()
        .for_each(|it| *sizes.entry(&it.class).or_default() += 1);
    let plain = tests
        .iter()
        .filter(|it| it.class == it.declared_in && !it.class.contains('$'));
    let best = plain.max_by_key(|test| {
        let pairs = test.class.split('.').zip(package_of(subject).split('.'));
        (
            is_namesake(&test.class, subject),
            pairs.take_while(|(a, b)| a == b).count(),
            sizes[&*test.class],
        )
    });
    best.copied()
}

/// One test of each class that is named after the subject and can take its new tests, the best first.
fn own_classes<'t>(
    subject: &Subject,
    needs: &Needs,
    tests: &[&'t Test],
    hosts: &Hosts,
    index: &Index,
) -> Vec<&'t Test> {
    let mut seen = BTreeSet::new();
    let is_fit = |test: &&Test| {
        let holds_the_subject = |host: &Host| {
            host.declaring.fixtures.iter().any(|it| {
                let own = needs.furniture.injected_into.as_ref();
                own.is_some_and(|(_, own)| !it.ty.is_from_jdk() && index.fits(own, &it.ty))
            })
        };
        is_namesake(&test.class, &subject.name)
            && test.class == test.declared_in
            && !test.class.contains('$')
            && seen.insert(test.class.clone())
            && !starts_a_context(hosts, &test.class)
            && (hosts.host_of(test))
                .is_some_and(|it| !it.has_rows && (!needs.is_injected || holds_the_subject(&it)))
    };
    let mut own = Vec::from_iter(tests.iter().copied().filter(is_fit));
    own.sort_by_key(|it| {
        (
            package_of(&it.class) != package_of(&subject.name),
            it.class.len(),
        )
    });
    own
}

impl Needs {
    fn of(subject: &Subject, index: &Index) -> Self {
        let doors = subject.doors(index);
        let mut parameters = doors
            .iter()
            .flat_map(|(it, _)| it.offer.member().parameters.iter().flatten());
        let mut furniture = Furniture {
            has_temp_folder: parameters.any(takes_a_file),
            opener: if index.of_class(STATIC_MOCKS).is_some() {
                "openMocks"
            } else {
                "initMocks"
            },
            ..Furniture::default()
        };
        let Some(outline) = index
            .of_class(&subject.name)
            .filter(|_| index.of_class(MATCHERS).is_some())
        else {
            return Self {
                furniture,
                is_injected: false,
                uses_mocks: false,
            };
        };
        // Mockito takes the constructor with the most parameters, and fills fields only if that has none.
        let constructors = outline
            .makers
            .iter()
            .filter(|it| it.member().name == "<init>");
        let widest = constructors.max_by_key(|it| it.takes.len());
        let taken = widest.into_iter().flat_map(|it| {
            let parameters = it.member().parameters.iter().flatten();
            parameters.map(|it| it.telling_name()).zip(&it.takes)
        });
        let mut wanted = Vec::from_iter(taken);
        let is_injected = wanted.is_empty() && widest.is_some() && !outline.injected.is_empty();
        if is_injected {
            wanted.extend(
                outline
                    .injected
                    .iter()
                    .map(|it| (Some(it.name.as_str()), &it.ty)),
            );
        }
        for (name, ty) in &wanted {
            let name = name.map_or_else(|| field_name(ty), str::to_owned);
            let is_mockable = index.is_collaborator(ty) || (is_injected && !ty.is_from_jdk());
            if is_mockable && furniture.mocks.iter().all(|it| it.0 != name) {
                furniture.mocks.push((name, Type::clone(ty)));
            }
        }
        let types = BTreeSet::from_iter(wanted.iter().map(|it| it.1));
        if !furniture.mocks.is_empty() && (is_injected || furniture.mocks.len() == types.len()) {
            furniture.injected_into = Some((field_name(&outline.ty), outline.ty.clone()));
        }
        let mut taken = doors.iter().flat_map(|(it, _)| &it.offer.takes);
        Self {
            uses_mocks: !furniture.mocks.is_empty() || taken.any(|it| index.is_collaborator(it)),
            is_injected: is_injected && furniture.injected_into.is_some(),
            furniture,
        }
    }
}

fn field_name(ty: &Type) -> String {
    let name = ty.simple_name();
    decapitalised(
        name.strip_suffix("Impl")
            .filter(|it| !it.is_empty())
            .unwrap_or(name),
    )
}
