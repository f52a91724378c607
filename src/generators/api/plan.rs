//! The text of a class of system tests: how it starts the service, says who is asking, and puts the service back.

use super::clients::Call;
use super::ground::Ground;
use super::imports;
use super::java::{concatenation, credentials, quoted, with_environment};
use super::rows::Table;
use super::scenario::STUB_PORT;
use super::settings::{ApiSettings, Client, Login, Reset, Route, Start};
use super::wire::{CONTENT_TYPE, Wire};
use crate::bytecode::{package_of, simple_name};
use crate::polish::{spell, words_of_identifier};
use crate::sketch::Framework;
use crate::syntax::Naming;

const HEADERS: &str = "Map<String, String>";

/// What the members of a class depend on.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    pub ground: &'a Ground,
    pub settings: &'a ApiSettings,
    pub client: Client,
    pub reset: &'a Reset,
    pub tables: &'a [Table],
    /// The service's own part of its address, such as `/shop`.
    pub context_path: &'a str,
}

impl Plan<'_> {
    pub fn in_package(&self, name: &str) -> String {
        let of_main = self.ground.main.as_ref().map(|it| package_of(&it.name));
        format!("{}.{name}", of_main.unwrap_or(self.ground.model.package()))
            .trim_start_matches('.')
            .to_owned()
    }

    fn is_jupiter(&self) -> bool {
        self.ground.framework == Framework::Jupiter
    }

    pub fn modifiers(&self) -> &str {
        if self.is_jupiter() {
            &self.ground.style.test_modifiers
        } else {
            "public "
        }
    }

    pub fn awaits(&self) -> bool {
        matches!(self.settings.start, Start::SpringBoot(_))
            && self.ground.main.as_ref().is_some_and(|it| it.is_async)
    }

    pub fn who(&self, user: Option<usize>) -> Option<String> {
        let users = &self.settings.access.users;
        let name = |at: usize| {
            spell(
                "as",
                &words_of_identifier(&users[at].0),
                "",
                &Naming::default(),
            )
        };
        (!self.settings.access.is_empty()).then(|| match user {
            Some(at) if (0..at).any(|it| name(it) == name(at)) => {
                format!("{}{}()", name(at), at + 1)
            }
            Some(at) => format!("{}()", name(at)),
            None => "anonymously()".to_owned(),
        })
    }

    pub fn call(&self, user: Option<usize>, wire: &Wire, body: Option<String>) -> String {
        self.client.send(
            &Call::new(self.who(user), wire, body, &|_| String::new()),
            "\n            ",
        )
    }

    pub fn text(&self, class: &str, members: &str) -> String {
        let style = &self.ground.style;
        let restyled = |line: &str| {
            let code = line.trim_start_matches(' ');
            let indent = style.indent.repeat((line.len() - code.len()) / 4);
            match code
                .strip_suffix(" {")
                .filter(|it| style.brace_on_own_line && !it.ends_with("->"))
            {
                _ if code.is_empty() => "\n".to_owned(),
                Some(heading) => format!("{indent}{heading}\n{indent}{{\n"),
                None => format!("{indent}{code}\n"),
            }
        };
        let package = Some(package_of(class))
            .filter(|it| !it.is_empty())
            .map(|it| format!("package {it};\n\n"));
        let imports = imports::declarations(
            self.client,
            self.ground.framework,
            self.ground.mock_mvc_switch().unwrap_or_default(),
        );
        let heading = format!(
            "{}{}class {} {{",
            self.annotations(),
            self.modifiers(),
            simple_name(class)
        );
        let members = members.lines().map(|line| restyled(&format!("    {line}")));
        let heading = String::from_iter(heading.lines().map(restyled));
        format!(
            "{}{imports}\n{heading}\n{}}}\n",
            package.unwrap_or_default(),
            String::from_iter(members)
        )
    }

    fn annotations(&self) -> String {
        let Start::SpringBoot(properties) = &self.settings.start else {
            return String::new();
        };
        let (mut properties, mut arguments) = (
            Vec::from_iter(properties.iter().map(|it| quoted(it))),
            Vec::new(),
        );
        if self.client != Client::MockMvc {
            arguments.push("webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT".to_owned());
            properties.push(quoted("server.address=127.0.0.1"));
        }
        arguments.extend(
            (!properties.is_empty()).then(|| format!("properties = {{{}}}", properties.join(", "))),
        );
        let lines = [
            (!self.is_jupiter()).then(|| "@RunWith(SpringRunner.class)".to_owned()),
            Some(
                format!("@SpringBootTest({})", arguments.join(",\n        "))
                    .replace("Test()", "Test"),
            ),
            (self.client == Client::MockMvc).then(|| "@AutoConfigureMockMvc".to_owned()),
            (*self.reset == Reset::Restart).then(|| {
                "@DirtiesContext(classMode = DirtiesContext.ClassMode.AFTER_EACH_TEST_METHOD)"
                    .to_owned()
            }),
        ];
        String::from_iter(lines.into_iter().flatten().map(|it| it + "\n"))
    }

    /// The fields, the set-up, a test that the new ones follow, and the helpers.
    pub fn members(&self) -> String {
        let (settings, mut parts) = (self.settings, Vec::new());
        let mut afterwards = Vec::new();
        parts.push(match &settings.start {
            Start::SpringBoot(_) if self.client == Client::MockMvc => String::new(),
            Start::SpringBoot(_) => include_str!("members/spring_on_a_port.java")
                .replace("«path»", &quoted(self.context_path))
                .replace(" + \"\";", ";"),
            Start::Elsewhere(base) => {
                include_str!("members/elsewhere.java").replace("«base»", &quoted(base))
            }
            Start::Command(words) => {
                let words = words.iter().map(|it| {
                    concatenation(&it.replace("{port}", &STUB_PORT.to_string()), &|_| {
                        "port".to_owned()
                    })
                });
                let tries = (settings.start_timeout.as_millis() / 50).to_string();
                include_str!("members/command.java")
                    .replace("«tries»", &tries)
                    .replace("«command»", &Vec::from_iter(words).join(", "))
            }
        });
        parts.push(match (self.reset, &settings.start) {
            (Reset::Sql, _) => {
                let names = Vec::from_iter(self.tables.iter().map(|it| quoted(&it.written)));
                let lines =
                    Vec::from_iter(names.chunks(5).map(|it| format!("\n    {}", it.join(", "))));
                include_str!("members/sql.java").replace("«tables»", &(lines.join(",") + "\n"))
            }
            (Reset::Hook(route), _) => self.hook(route),
            (Reset::Restart, Start::Command(_)) => {
                include_str!("members/command_restart.java").to_owned()
            }
            (Reset::Restart | Reset::None, _) => String::new(),
        });
        parts.push("@Test\n«public»void placeholder() {\n}".to_owned());
        parts.push(match self.client {
            Client::MockMvc => include_str!("members/mock_mvc.java").to_owned(),
            Client::RestAssured => include_str!("members/rest_assured.java").to_owned(),
            Client::Jdk => include_str!("members/jdk.java").to_owned(),
        });
        if self.awaits() {
            parts.push(include_str!("members/background.java").to_owned());
            afterwards.push("awaitBackgroundWork();");
        }
        if !settings.pause.is_zero() {
            parts.push(
                include_str!("members/pause.java")
                    .replace("«pause»", &settings.pause.as_millis().max(1).to_string()),
            );
            afterwards.push("spareTheServer();");
        }
        parts.extend([self.users(), include_str!("members/values.java").to_owned()]);
        let mut members = Vec::from_iter(
            parts
                .iter()
                .flat_map(|it| it.trim().split("\n\n"))
                .filter(|it| !it.is_empty()),
        );
        members.sort_by_key(|it| match () {
            () if !it.ends_with(';') => (2, !it.starts_with("«@"), !it.starts_with("@Test")),
            () => (usize::from(!it.contains("static")), false, false),
        });
        self.filled(&members.join("\n\n"), &afterwards.join(" "))
    }

    fn filled(&self, text: &str, afterwards: &str) -> String {
        let has_users = !self.settings.access.is_empty();
        let is_needless = |line: &&str| {
            (line.contains("«user.»") && !has_users)
                || (line.contains("«afterwards»") && afterwards.is_empty())
        };
        let text = Vec::from_iter(text.lines().filter(|it| !is_needless(it))).join("\n");
        let if_users = |words: &str| {
            if has_users {
                words.replace("Headers", &format!("{HEADERS} user"))
            } else {
                String::new()
            }
        };
        let each = if self.is_jupiter() { "Each" } else { "" };
        let text = ["Headers, ", "Headers", "user, ", "user."]
            .iter()
            .fold(text, |text, it| {
                text.replace(&format!("«{it}»"), &if_users(it))
            });
        let text = text
            .replace("«@Before»", &format!("@Before{each}"))
            .replace("«@After»", &format!("@After{each}"));
        text.replace("«public»", self.modifiers())
            .replace("«afterwards»", afterwards)
    }

    fn hook(&self, route: &Route) -> String {
        let wire = Wire {
            method: route.method.clone(),
            target: route.path.clone(),
            ..Wire::default()
        };
        let call = self.call(
            (!self.settings.access.users.is_empty()).then_some(0),
            &wire,
            None,
        );
        // JUnit does not order two set-up methods.
        let start = if matches!(self.settings.start, Start::Command(_)) {
            "    startApplication();\n"
        } else {
            ""
        };
        let call = self.client.demand_success(&call);
        format!("«@Before»\n«public»void reset() throws Exception {{\n{start}    {call}\n}}")
    }

    fn users(&self) -> String {
        let access = &self.settings.access;
        let put = |(name, value): &(String, String)| {
            format!(
                "    headers.put({}, {});\n",
                quoted(name),
                with_environment(value)
            )
        };
        let common = String::from_iter(access.headers.iter().map(put));
        let mut members = vec![match common.is_empty() {
            true => format!(
                "private static {HEADERS} anonymously() {{\n    return new HashMap<>();\n}}"
            ),
            false => format!(
                "private static {HEADERS} anonymously() {{\n    {HEADERS} headers = new HashMap<>();\n{common}    return headers;\n}}"
            ),
        }];
        for (at, account) in access.users.iter().enumerate() {
            let name = self.who(Some(at)).unwrap_or_default();
            members.push(match &access.login {
                Some(login) => format!(
                    "private {HEADERS} {name} throws Exception {{\n    return loggedIn({});\n}}",
                    credentials(login, account)
                ),
                None => format!(
                    "private static {HEADERS} {name} {{\n    return basic({}, {});\n}}",
                    with_environment(&account.0),
                    with_environment(&account.1)
                ),
            });
        }
        members.extend(access.login.iter().map(|it| self.login(it)));
        members.join("\n\n")
    }

    fn login(&self, login: &Login) -> String {
        let wire = Wire {
            method: login.route.method.clone(),
            target: login.route.path.clone(),
            headers: vec![(CONTENT_TYPE.to_owned(), login.media_type().to_owned())],
            body: None,
        };
        let token = login.token.as_ref().and_then(|it| {
            self.client
                .read(&format!("/{}", it.replace('.', "/")), None, "reply")
        });
        let header = match token {
            Some(token) => format!("\"Authorization\", \"Bearer \" + {token}"),
            None => "\"Cookie\", cookies(reply).stream().map(it -> it.split(\";\")[0]).collect(Collectors.joining(\"; \"))".to_owned(),
        };
        let lines = [
            format!(
                "{} reply = {};",
                self.client.reply_type(),
                self.call(None, &wire, Some("credentials".to_owned()))
            ),
            self.client.demand_success("reply"),
            format!("{HEADERS} headers = anonymously();"),
            format!("headers.put({header});"),
            "return headers;".to_owned(),
        ];
        format!(
            "private {HEADERS} loggedIn(String credentials) throws Exception {{\n    {}\n}}",
            lines.join("\n    ")
        )
    }
}
