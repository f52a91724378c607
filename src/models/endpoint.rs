//! The address of a model server.

use std::net::IpAddr;

use anyhow::Result;
use ureq::http::Uri;

use super::Protocol;
use crate::failure::Failure;

#[derive(Clone, Debug)]
pub struct Endpoint {
    pub(super) protocol: Protocol,
    /// Where calls are posted. It holds no password and no query, so it may be shown.
    pub(super) url: String,
    pub(super) is_loopback: bool,
    pub(super) is_encrypted: bool,
    /// The service of the company whose protocol it is.
    pub(super) is_vendor: bool,
}

impl Endpoint {
    /// Without a `base`, the vendor's service.
    pub fn new(protocol: Protocol, base: Option<&str>) -> Result<Self> {
        // A bad address may hold a secret, and so is not repeated.
        let refuse = |why: &str| {
            Failure::usage(
                format!("--model-url {why}"),
                "Give a base address, such as http://localhost:11434. A key goes in the variable that --model-key-env names.",
            )
        };
        let base = base.unwrap_or(protocol.vendor_url()).trim();
        if base.contains(['@', '?', '#']) {
            return Err(refuse("may not hold a user, a password or a query"));
        }
        let uri: Uri = base.parse().map_err(|_| refuse("is not an address"))?;
        let (Some(scheme @ ("http" | "https")), Some(authority)) =
            (uri.scheme_str(), uri.authority())
        else {
            return Err(refuse("must start with http:// or https://"));
        };
        let host = authority.host();
        if host.is_empty() || (authority.as_str() != host && authority.port().is_none()) {
            return Err(refuse("has no host, or a port that is none"));
        }
        let address = host.trim_matches(['[', ']']).parse::<IpAddr>();

        let origin = format!("{scheme}://{authority}");
        let path = uri.path().trim_end_matches('/');
        let path = path.strip_suffix(protocol.route()).unwrap_or(path);
        let is_version = |part: &str| matches!(part.as_bytes(), [b'v', b'0'..=b'9', ..]);
        let version = match path.split('/').any(is_version) {
            true => "",
            false => "/v1",
        };
        Ok(Self {
            protocol,
            url: format!("{origin}{path}{version}{}", protocol.route()),
            is_loopback: host.eq_ignore_ascii_case("localhost")
                || address.is_ok_and(|it| it.to_canonical().is_loopback()),
            is_encrypted: scheme == "https",
            is_vendor: origin.eq_ignore_ascii_case(protocol.vendor_url()),
        })
    }
}
