//! The services that a `module-info.class` provides.

use anyhow::Result;

use super::pool::Pool;
use super::reader::Reader;

/// By their binary names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ProvidedService {
    pub service: String,
    pub providers: Vec<String>,
}

/// Takes the body of a Module attribute.
pub(super) fn provided_services(body: &mut Reader, pool: &Pool) -> Result<Vec<ProvidedService>> {
    let class = |reader: &mut Reader| Ok(pool.class(reader.u16()?)?.replace('/', "."));
    let _name_flags_and_version = body.take(6)?;
    let _requires = body.list(|r| r.take(6))?;
    for _exports_then_opens in 0..2 {
        body.list(|r| r.take(4).and_then(|_| r.list(Reader::u16)))?;
    }
    let _uses = body.list(Reader::u16)?;
    body.list(|r| {
        Ok(ProvidedService {
            service: class(r)?,
            providers: r.list(class)?,
        })
    })
}
