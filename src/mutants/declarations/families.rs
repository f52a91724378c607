//! Which annotations validate, secure or demarcate transactions.

use crate::bytecode::descriptor;
use crate::mutants::Operator;
use crate::mutants::class_path::ClassPath;

/// A name that ends in a slash stands for a package. `*` stands for `javax` and `jakarta`.
const VALIDATION: &[&str] = &[
    "*/validation/Valid",
    "*/validation/constraints/",
    "org/hibernate/validator/constraints/",
    "org/springframework/validation/annotation/Validated",
];
const SECURITY: &[&str] = &[
    "*/annotation/security/DenyAll",
    "*/annotation/security/PermitAll",
    "*/annotation/security/RolesAllowed",
    "io/micronaut/security/annotation/Secured",
    "io/quarkus/security/Authenticated",
    "io/quarkus/security/PermissionsAllowed",
    "org/apache/shiro/authz/annotation/",
    "org/springframework/security/access/annotation/Secured",
    "org/springframework/security/access/prepost/",
];
const TRANSACTIONS: &[&str] = &[
    "*/ejb/TransactionAttribute",
    "*/transaction/Transactional",
    "io/micronaut/transaction/annotation/Transactional",
    "org/springframework/transaction/annotation/Transactional",
];

/// Makes an annotation a constraint. It is not removed itself.
const CONSTRAINT: &[&str] = &["*/validation/Constraint"];

/// The operator that removes annotations of this type. One of the module's own belongs where the
/// annotations on it do.
pub fn remover_of(annotation: &str, class_path: &ClassPath) -> Option<Operator> {
    well_known(annotation).or_else(|| {
        let own = class_path.get(descriptor::class_name(annotation)?)?;
        own.annotations.declared().find_map(|meta| {
            let constrains = is_among(meta, CONSTRAINT).then_some(Operator::ValidationAnnotations);
            constrains.or_else(|| well_known(meta))
        })
    })
}

fn well_known(annotation: &str) -> Option<Operator> {
    let families = [
        (VALIDATION, Operator::ValidationAnnotations),
        (SECURITY, Operator::SecurityAnnotations),
        (TRANSACTIONS, Operator::TransactionAnnotations),
    ];
    let found = (families.into_iter()).find(|(family, _)| is_among(annotation, family));
    found.map(|(_, operator)| operator)
}

fn is_among(annotation: &str, family: &[&str]) -> bool {
    let name = descriptor::class_name(annotation).unwrap_or(annotation);
    let enterprise = name.strip_prefix("javax").or(name.strip_prefix("jakarta"));
    let name = enterprise.map_or(name.to_owned(), |rest| format!("*{rest}"));
    (family.iter()).any(|known| name == *known || (known.ends_with('/') && name.starts_with(known)))
}
