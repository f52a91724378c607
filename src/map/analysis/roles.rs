//! What an annotation means to a framework, by its own name or through the annotations on it.

use rustc_hash::FxHashMap;

use super::facts::{ClassFacts, Note};
use super::hierarchy::Hierarchy;
use super::symbols::{Symbol, Symbols};
use crate::bytecode::descriptor;
use crate::project::Libraries;

const MAX_META_DEPTH: usize = 6;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// The container makes the class.
    Bean,
    /// The container calls the method for a bean.
    Factory,
    /// The class is filled from configuration.
    Properties,
    /// The class is stored in a database.
    Entity,
    /// A framework writes the class that implements the interface.
    Supplied,
    /// MapStruct does.
    Mapper,
    Request,
    ExceptionHandler,
    Scheduled,
    /// Of the application's own events.
    EventListener,
    MessageListener,
    Lifecycle,
    Advice,
    /// The container also makes the classes that the annotation names.
    Import,
}

/// `javax/` is read as `jakarta/`.
const SPRING: &str = "org/springframework/";
const JAKARTA: &str = "jakarta/";

/// Composed annotations are listed too, for a jar that comes without its libraries.
const KNOWN: [(Role, &str, &str); 25] = [
    (
        Role::Bean,
        SPRING,
        "Component Service Repository Controller RestController Configuration ControllerAdvice RestControllerAdvice SpringBootApplication SpringBootConfiguration AutoConfiguration JsonComponent Endpoint",
    ),
    (
        Role::Bean,
        JAKARTA,
        "Named Singleton Stateless Stateful MessageDriven ApplicationScoped RequestScoped SessionScoped Dependent Path Provider Converter WebServlet WebFilter WebListener ServerEndpoint",
    ),
    (Role::Bean, "io/micronaut/", "Controller Factory"),
    (Role::Bean, "org/aspectj/", "Aspect"),
    (Role::Factory, SPRING, "Bean"),
    (Role::Factory, "jakarta/enterprise/", "Produces"),
    (Role::Properties, SPRING, "ConfigurationProperties"),
    (Role::Entity, JAKARTA, "Entity Embeddable"),
    (
        Role::Entity,
        "org/springframework/data/",
        "Document Table RedisHash",
    ),
    (
        Role::Supplied,
        SPRING,
        "Repository RepositoryDefinition FeignClient HttpExchange MessagingGateway",
    ),
    (Role::Supplied, "org/apache/ibatis/", "Mapper"),
    (Role::Mapper, "org/mapstruct/", "Mapper"),
    (
        Role::Request,
        SPRING,
        "RequestMapping GetMapping PostMapping PutMapping PatchMapping DeleteMapping MessageMapping SchemaMapping QueryMapping MutationMapping ReadOperation WriteOperation DeleteOperation",
    ),
    (
        Role::Request,
        "jakarta/ws/rs/",
        "GET POST PUT PATCH DELETE HEAD OPTIONS",
    ),
    (
        Role::Request,
        "io/micronaut/http/",
        "Get Post Put Patch Delete",
    ),
    (
        Role::ExceptionHandler,
        SPRING,
        "ExceptionHandler MessageExceptionHandler",
    ),
    (Role::Scheduled, SPRING, "Scheduled Schedules"),
    (Role::Scheduled, JAKARTA, "Schedule Schedules Timeout"),
    (
        Role::EventListener,
        SPRING,
        "EventListener TransactionalEventListener ApplicationModuleListener",
    ),
    (Role::EventListener, JAKARTA, "Observes ObservesAsync"),
    (
        Role::MessageListener,
        SPRING,
        "KafkaListener KafkaHandler RabbitListener RabbitHandler JmsListener ServiceActivator",
    ),
    (
        Role::Lifecycle,
        SPRING,
        "Autowired Value InitBinder ModelAttribute ManagedOperation ManagedAttribute",
    ),
    (
        Role::Lifecycle,
        JAKARTA,
        "PostConstruct PreDestroy Inject Resource AroundInvoke OnOpen OnMessage OnClose OnError",
    ),
    (
        Role::Advice,
        "org/aspectj/",
        "Around Before After AfterReturning AfterThrowing",
    ),
    (
        Role::Import,
        SPRING,
        "Import EnableConfigurationProperties Conditional",
    ),
];

/// For each kind of annotation in the mapped classes, a bit for each of its roles.
pub struct Roles(FxHashMap<Symbol, u32>);

impl Roles {
    pub fn of(hierarchy: &Hierarchy, libraries: &mut Libraries, symbols: &Symbols) -> Self {
        let mut finder = Finder {
            roles: FxHashMap::default(),
            hierarchy,
            libraries,
            symbols,
        };
        for note in hierarchy.classes.iter().flat_map(all_notes) {
            finder.roles_of(note.kind, 0);
        }
        Self(finder.roles)
    }

    pub fn note<'a>(&self, notes: &'a [Note], role: Role) -> Option<&'a Note> {
        let has_role = |bits: &u32| bits & 1 << role as u32 != 0;
        notes
            .iter()
            .find(|it| self.0.get(&it.kind).is_some_and(has_role))
    }

    pub fn has(&self, notes: &[Note], role: Role) -> bool {
        self.note(notes, role).is_some()
    }
}

pub fn all_notes(class: &ClassFacts) -> impl Iterator<Item = &Note> {
    let on_methods = class.methods.iter().flat_map(|it| &it.notes);
    class
        .notes
        .iter()
        .chain(&class.field_notes)
        .chain(on_methods)
}

struct Finder<'a> {
    roles: FxHashMap<Symbol, u32>,
    hierarchy: &'a Hierarchy,
    libraries: &'a mut Libraries,
    symbols: &'a Symbols,
}

impl Finder<'_> {
    fn roles_of(&mut self, kind: Symbol, depth: usize) -> u32 {
        if let Some(known) = self.roles.get(&kind) {
            return *known;
        }
        let name = self.symbols.text(kind);
        let mut roles = roles_by_name(&name.replacen("javax/", JAKARTA, 1));
        // Annotations may stand on each other.
        self.roles.insert(kind, roles);
        if roles == 0 && depth < MAX_META_DEPTH && !name.starts_with("java/") {
            for meta in self.annotations_on(kind, &name) {
                roles |= self.roles_of(meta, depth + 1);
            }
        }
        self.roles.insert(kind, roles);
        roles
    }

    fn annotations_on(&mut self, kind: Symbol, name: &str) -> Vec<Symbol> {
        if let Some(id) = self.hierarchy.find_mapped(kind) {
            return self
                .hierarchy
                .class(id)
                .notes
                .iter()
                .map(|it| it.kind)
                .collect();
        }
        let class = self.libraries.find(name);
        let declared = class.iter().flat_map(|it| it.annotations.declared());
        let names = declared.filter_map(descriptor::class_name);
        names.map(|it| self.symbols.of(it)).collect()
    }
}

fn roles_by_name(name: &str) -> u32 {
    let simple = name.rsplit('/').next().unwrap_or(name);
    let fitting = KNOWN.iter().filter(|(_, package, names)| {
        name.starts_with(package) && names.split(' ').any(|it| it == simple)
    });
    fitting.fold(0, |roles, (role, ..)| roles | 1 << *role as u32)
}
