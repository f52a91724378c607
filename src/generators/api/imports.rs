//! All that a class of system tests may need to import. Each test takes those that it names.

use super::settings::Client;
use crate::sketch::Framework;

const COMMON: &str = "com.sun.net.httpserver.HttpServer java.io.{File,IOException} java.nio.file.Files java.time.Duration
    java.net.{ConnectException,InetAddress,InetSocketAddress,ServerSocket,Socket,URI,URLEncoder} java.util.{Base64,Collections,HashMap,List,Map,UUID}
    java.util.concurrent.{ThreadPoolExecutor,TimeUnit} java.util.concurrent.locks.LockSupport java.util.regex.{Matcher,Pattern}
    java.util.stream.Collectors +java.nio.charset.StandardCharsets.UTF_8";
const SPRING: &str = "org.springframework.beans.factory.annotation.{Autowired,Value} org.springframework.boot.test.context.SpringBootTest
    org.springframework.jdbc.core.JdbcTemplate org.springframework.scheduling.concurrent.ThreadPoolTaskExecutor
    org.springframework.test.annotation.DirtiesContext org.springframework.test.context.junit4.SpringRunner";
const JUPITER: &str = "org.junit.jupiter.api.{AfterEach,BeforeEach,Test} +org.junit.jupiter.api.Assertions.{assertEquals,assertNotEquals,assertTrue}";
const JUNIT_4: &str = "org.junit.{After,Before,Test} org.junit.runner.RunWith +org.junit.Assert.{assertEquals,assertNotEquals,assertTrue}";
const HAMCREST: &str =
    "+org.hamcrest.Matchers.{equalTo,hasSize,instanceOf,lessThan,not,notNullValue}";
const MOCK_MVC: &str = "com.jayway.jsonpath.JsonPath org.springframework.http.MediaType org.springframework.test.web.servlet.{MockMvc,ResultActions}
    org.springframework.test.web.servlet.request.MockHttpServletRequestBuilder
    +org.springframework.test.web.servlet.request.MockMvcRequestBuilders.{delete,get,head,options,patch,post,put}
    +org.springframework.test.web.servlet.result.MockMvcResultMatchers.{content,jsonPath,status}";
const REST_ASSURED: &str = "io.restassured.response.{Response,ValidatableResponse} io.restassured.specification.RequestSpecification
    +io.restassured.RestAssured.given +io.restassured.http.ContentType.JSON";
const JDK: &str = "java.net.http.{HttpClient,HttpRequest,HttpResponse} java.net.http.HttpRequest.BodyPublishers java.net.http.HttpResponse.BodyHandlers";

/// The declarations, with the static ones first.
pub fn declarations(client: Client, framework: Framework, more: &str) -> String {
    let of_client = match client {
        Client::MockMvc => [MOCK_MVC, HAMCREST],
        Client::RestAssured => [REST_ASSURED, HAMCREST],
        Client::Jdk => [JDK, ""],
    };
    let of_framework = if framework == Framework::Jupiter {
        JUPITER
    } else {
        JUNIT_4
    };
    let lists = [COMMON, SPRING, of_framework, more]
        .into_iter()
        .chain(of_client);
    let mut groups = [Vec::new(), Vec::new()];
    for entry in lists.flat_map(str::split_whitespace) {
        let (kind, group) = if entry.starts_with('+') {
            ("static ", 0)
        } else {
            ("", 1)
        };
        let (owner, names) = entry
            .trim_start_matches('+')
            .split_once('{')
            .unwrap_or(("", entry.trim_start_matches('+')));
        groups[group].extend(
            names
                .trim_end_matches('}')
                .split(',')
                .map(|name| format!("import {kind}{owner}{name};\n")),
        );
    }
    groups
        .iter_mut()
        .for_each(|it| it.sort_by_key(|it| it.replace(';', "")));
    groups.map(|it| it.concat()).join("\n")
}
