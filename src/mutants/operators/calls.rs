//! Operators for method calls.

use crate::bytecode::descriptor;
use crate::mutants::body::Body;
use crate::mutants::fault::Fault;

pub fn skip_void_call(body: &Body, at: usize) -> Option<(Fault, String)> {
    let call = body.call(at)?;
    (descriptor::result(call.descriptor) == "V" && call.name != "<init>").then(|| {
        (
            Fault::SkipCall,
            format!("removed call to {}::{}", call.owner, call.name),
        )
    })
}
