//! What may differ on the next machine or day, as the options of a JVM that differs in that way.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::Result;

use super::options::option;
use super::{jars, jdk_patches};
use crate::project::{Jdk, TestSettings};

const SECONDS_PER_DAY: u64 = 24 * 3600;
/// From that of 1970-01-01 on.
const WEEKDAYS: [&str; 7] = [
    "Thursday",
    "Friday",
    "Saturday",
    "Sunday",
    "Monday",
    "Tuesday",
    "Wednesday",
];
/// Turns a hash table's order round.
const REVERSING_SALT: i32 = -1;
/// With the other, it moves more than two keys in a way that a reversal does not.
const MIXING_SALT: i32 = 0x5555_5555;
/// A locale in which even `%d` prints other digits. No one locale does so on every JDK.
const OTHER_DIGITS: (&str, &str) = ("ar", "EG");
const OTHER_DIGITS_ON_JDK_8: (&str, &str) = ("hi", "IN");

#[derive(Clone, Copy, Debug)]
pub struct Circumstances {
    zone: Option<&'static str>,
    /// A language and a country.
    locale: Option<(&'static str, &'static str)>,
    charset: Option<&'static str>,
    date: Date,
    hash_salt: i32,
    /// The project lies at another path.
    is_moved: bool,
}

/// The first such weekday after some weeks have gone by, at an hour of the day in UTC.
#[derive(Clone, Copy, Debug)]
struct Date {
    weeks_ahead: u64,
    weekday: usize,
    hour: u64,
}

/// How a JVM's start differs from that of the module's other runners.
#[derive(Clone, Debug, Default)]
pub struct Departure {
    pub(super) options: Vec<OsString>,
    pub(super) agent: Option<PathBuf>,
    pub(super) is_moved: bool,
}

/// Between them they have both sides of the date line, all seasons, night and day, the weekend, a
/// later year, Turkish capitals and four ways to write a number.
const ALL: [Circumstances; 4] = [
    Circumstances {
        zone: Some("Pacific/Chatham"),
        locale: Some(("tr", "TR")),
        charset: Some("windows-1252"),
        date: Date {
            weeks_ahead: 13,
            weekday: 2,
            hour: 13,
        },
        hash_salt: REVERSING_SALT,
        is_moved: false,
    },
    Circumstances {
        zone: Some("America/Los_Angeles"),
        locale: Some(("fr", "FR")),
        charset: Some("UTF-8"),
        date: Date {
            weeks_ahead: 26,
            weekday: 2,
            hour: 22,
        },
        hash_salt: MIXING_SALT,
        is_moved: true,
    },
    Circumstances {
        zone: Some("Asia/Kolkata"),
        locale: Some(OTHER_DIGITS),
        charset: Some("US-ASCII"),
        date: Date {
            weeks_ahead: 39,
            weekday: 4,
            hour: 4,
        },
        hash_salt: REVERSING_SALT,
        is_moved: false,
    },
    Circumstances {
        zone: Some("UTC"),
        locale: Some(("en", "US")),
        charset: Some("UTF-8"),
        date: Date {
            weeks_ahead: 109,
            weekday: 6,
            hour: 21,
        },
        hash_salt: MIXING_SALT,
        is_moved: false,
    },
];

impl Circumstances {
    /// What the build fixes for its tests is the same on every machine, and so is left as it is.
    pub fn all_for(tests: &TestSettings, jdk_release: u32, may_move: bool) -> Vec<Self> {
        let is_free = |property: &str, variables: &[&str]| {
            let prefix = format!("-D{property}=");
            !tests.jvm_args.iter().any(|it| it.starts_with(&prefix))
                && !tests.properties.contains_key(property)
                && !variables
                    .iter()
                    .any(|it| tests.environment.contains_key(*it))
        };
        let on_this_jdk = |locale| match (locale, jdk_release) {
            (OTHER_DIGITS, 8) => OTHER_DIGITS_ON_JDK_8,
            _ => locale,
        };
        let adapted = |it: Self| Self {
            zone: it.zone.filter(|_| is_free("user.timezone", &["TZ"])),
            locale: it
                .locale
                .map(on_this_jdk)
                .filter(|_| is_free("user.language", &["LC_ALL", "LANG"])),
            charset: it
                .charset
                .filter(|_| is_free("file.encoding", &["LC_ALL", "LANG"])),
            is_moved: it.is_moved && may_move,
            ..it
        };
        ALL.map(adapted).into()
    }

    pub fn is_moved(&self) -> bool {
        self.is_moved
    }

    pub fn departure(&self, jdk: &Jdk, state_dir: &Path) -> Result<Departure> {
        let patches = jdk_patches::folder(jdk, state_dir, self.hash_salt)?;
        // The JDK's archive of classes holds hash tables in the usual order.
        let mut options = vec!["-Xshare:off".into()];
        if jdk.release == 8 {
            options.push(option("-Xbootclasspath/p:", &patches));
        } else {
            options.push(option("--patch-module=java.base=", &patches));
            options.push("--add-reads=java.base=ALL-UNNAMED".into());
        }

        let now = SystemTime::now().duration_since(UNIX_EPOCH)?.as_secs();
        let shift = ((self.date.after(now) - now) * 1000).to_string();
        let properties = [
            ("caseharden.clock.shift", Some(shift.as_str())),
            ("user.timezone", self.zone),
            ("user.language", self.locale.map(|it| it.0)),
            ("user.country", self.locale.map(|it| it.1)),
            ("file.encoding", self.charset),
        ];
        let defined =
            |(name, value): (&str, Option<&str>)| Some(format!("-D{name}={}", value?).into());
        options.extend(properties.into_iter().filter_map(defined));
        Ok(Departure {
            options,
            agent: Some(jars::circumstances_jar(state_dir)?),
            is_moved: self.is_moved,
        })
    }
}

impl Date {
    /// Both moments are in seconds of the epoch.
    fn after(self, now: u64) -> u64 {
        let week = now / SECONDS_PER_DAY / 7 + self.weeks_ahead;
        (7 * week + self.weekday as u64) * SECONDS_PER_DAY + self.hour * 3600
    }
}

impl fmt::Display for Circumstances {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (weekday, weeks) = (WEEKDAYS[self.date.weekday], self.date.weeks_ahead);
        let parts = [
            self.locale
                .map(|(language, country)| format!("{language}_{country}")),
            self.zone.map(str::to_owned),
            self.charset.map(str::to_owned),
            Some(format!("a {weekday} in {weeks} weeks")),
            Some("another hash order".to_owned()),
            self.is_moved.then(|| "another path".to_owned()),
        ];
        out.write_str(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_falls_on_its_weekday_whatever_today_is() {
        let date = Date {
            weeks_ahead: 1,
            weekday: 2,
            hour: 13,
        };
        let (thursday, wednesday) = (1_767_225_600, 1_767_830_399);
        let shown = |now| {
            humantime::format_rfc3339(UNIX_EPOCH + std::time::Duration::from_secs(date.after(now)))
                .to_string()
        };

        assert_eq!(
            [thursday, wednesday].map(shown),
            ["2026-01-10T13:00:00Z"; 2]
        );
        assert_eq!(WEEKDAYS[date.weekday], "Saturday");
    }

    #[test]
    fn what_the_build_fixes_is_not_varied() {
        let tests = TestSettings {
            jvm_args: vec!["-Duser.language=en".into()],
            environment: [("TZ".into(), "UTC".into())].into(),
            ..TestSettings::default()
        };

        assert_eq!(
            Circumstances::all_for(&tests, 17, false)[1].to_string(),
            "UTF-8, a Saturday in 26 weeks, another hash order"
        );
    }
}
